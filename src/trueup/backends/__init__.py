"""One file a provider. A backend turns a request into a reply."""
