"""Members and spending."""
