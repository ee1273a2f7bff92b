"""Coding agents' command lines as judges."""
