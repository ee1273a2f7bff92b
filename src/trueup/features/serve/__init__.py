"""Starts the web server."""
