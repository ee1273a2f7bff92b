"""The pages and the JSON API. They hold no logic of their own: each calls a workflow and shows its report."""
