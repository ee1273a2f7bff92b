"""Prompts, reply parsing and the plans that turn replies into judgments. Nothing here does I/O."""
