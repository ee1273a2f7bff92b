"""Makes twins of good work: some with one planted flaw, some merely dressed up."""
