"""Scores collected responses against a checklist."""
