"""Guided labelling: which cases people label, what they say, and when it is enough."""
