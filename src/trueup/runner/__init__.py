"""Executes requests: concurrency, retries, budget and resume."""
