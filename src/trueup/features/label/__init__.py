"""Collects labels on the cases that tell most."""
