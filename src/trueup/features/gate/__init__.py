"""Arms a judge on captured work, and lets it gate more."""
