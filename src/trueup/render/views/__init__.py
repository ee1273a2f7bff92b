"""One module a report kind, each with a `view` from that report to a document."""
