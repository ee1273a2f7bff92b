"""One spelling for a name that people write in many."""

import re
from unicodedata import normalize


def slug(name: str) -> str:
    """The spelling under which `Source usage` and `source_usage` are one name."""
    return re.sub(r"[\W_]+", "_", normalize("NFKC", name).casefold()).strip("_")
