"""What every feature works with: the folder, its judges and its runs."""
