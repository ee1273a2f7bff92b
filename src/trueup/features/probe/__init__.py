"""Mutation testing for a judge."""
