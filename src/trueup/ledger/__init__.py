"""The database: every reply, corpus and run."""
