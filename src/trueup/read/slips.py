"""What editors and chat windows put into JSON, YAML and TOML. A parser names the symptom, and these the cause."""

import re

_ANYWHERE = {
    r"(?m)^ *```": "Remove the ``` lines around the text.",
    r"[:=]\xa0|(?m:^ *\xa0)": "Replace the no-break space with a plain one.",
}
_CURLY = {r"(?m)(?:^|[:=\[{,]) *[“”„]": "Use straight quotation marks."}
_SLIPS = {
    "JSON": {r",\s*[\]}]": "Remove the comma before the bracket.", r"(?m)^\s*(?://|/\*|#)": "JSON has no comments."}
    | _CURLY,
    "YAML": {r"(?m)^ *\t": "Indent with spaces, not tabs.", r"\w: [^\s\"'{\[].*: ": "Quote text that holds a colon."},
    "TOML": {r"= *[\d.]+(?:,\d|%)": "Write numbers as 0.25.", r"= *(?!true|false)[A-Za-z]": "Put text in quotes."}
    | _CURLY,
}


def not_valid(language: str, cause: str, near: str) -> str:
    """`near` is the text around the fault. It is not shown, since it may hold a key or a case."""
    advice = next((its for slip, its in (_ANYWHERE | _SLIPS[language]).items() if re.search(slip, near)), None)
    return f"not valid {language}: {cause}" + (f". {advice}" if advice else "")
