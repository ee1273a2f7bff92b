"""The checks that say whether a judge may act alone."""
