"""Shows past runs and their errors."""
