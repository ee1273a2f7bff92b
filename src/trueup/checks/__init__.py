"""One file a check: pure functions of judgments and truth."""
