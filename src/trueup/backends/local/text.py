"""Text as flan-T5's tokens, and whether enough of it survives to be judged."""

import re
import unicodedata
from pathlib import Path

from tokenizers import Tokenizer

UNKNOWN, END = "<unk>", "</s>"

# The vocabulary lacks these common marks, and has close kin of them.
_KIN = str.maketrans("{}`‘", "()''")
_LONE_GREEK_LETTER = re.compile(r"(?<![\u0370-\u03ff])[\u0370-\u03ff](?![\u0370-\u03ff])")
_MOST_UNKNOWN_SHARE = 0.1
# A name or a symbol from another script may stand in a line; a sentence may not.
_MOST_FOREIGN_SHARE, _MOST_FOREIGN_LETTERS = 0.2, 15


class Vocabulary:
    def __init__(self, file: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(file)).compile()
        self.ids: dict[str, int] = self._tokenizer.get_vocab()
        # `</s>` or `<extra_id_0>` in a case is text, and must not steer the model.
        self._tokens = {i: UNKNOWN if re.fullmatch("<.+>", token) else token for token, i in self.ids.items()}

    def tokens(self, text: str) -> list[str]:
        text = text.translate(_KIN).encode(errors="replace").decode()
        encoding = self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None)
        return [self._tokens[index] for index in encoding.ids]


def legible(text: str, tokens: list[str]) -> bool:
    """Scripts are counted by line, since a rubric and facts in English would hide a short foreign answer.

    Unknown tokens alone do not show them: a whole Chinese sentence becomes a single one.
    """
    if tokens.count(UNKNOWN) > max(1, _MOST_UNKNOWN_SHARE * len(tokens)):
        return False
    return not any(map(_foreign, unicodedata.normalize("NFKC", text).splitlines()))


def _foreign(line: str) -> bool:
    if line.isascii():
        return False
    letters = [char for char in _LONE_GREEK_LETTER.sub("", line) if char.isalpha()]
    foreign = sum(not unicodedata.name(char, "").startswith(("LATIN", "MODIFIER")) for char in letters)
    return foreign > min(_MOST_FOREIGN_SHARE * len(letters), _MOST_FOREIGN_LETTERS)
