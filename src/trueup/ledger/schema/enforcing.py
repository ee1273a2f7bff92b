"""Attempts, captured corpora and armings."""
