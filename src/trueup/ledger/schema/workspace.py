"""Members, tokens and spending limits."""
