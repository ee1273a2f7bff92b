"""Users' files and values, turned into the domain's nouns."""
