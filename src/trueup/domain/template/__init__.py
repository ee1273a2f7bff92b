"""Prompts with slots for the cases' columns, in the syntaxes that teams write them in."""
