"""The nouns and the reports. Nothing here does I/O."""
