"""Estimates a true pass rate from a judge's verdicts."""
