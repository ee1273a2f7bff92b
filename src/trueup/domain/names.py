"""One spelling for a name that people write in many."""

import re
from unicodedata import normalize


def slug(name: str) -> str:
    """The spelling under which `Source usage` and `source_usage` are one name."""
    return re.sub(r"[\W_]+", "_", normalize("NFKC", name).casefold()).strip("_")


_TWO_WORDS = {
    name.replace("_", gap): name
    for name in ("known_issues", "output_a", "output_b", "before_caps", "finish_reason")
    for gap in (" ", "-", "")
}


def column_name(text: str) -> str:
    """A header such as `Known issues` is one of ours. Any other keeps its spaces, for rubrics to name it by."""
    name = text.strip().strip("\u200b\ufeff").casefold()
    return _TWO_WORDS.get(name, name)
