"""Finds whatever looks like a slot in a prompt, and tells what surrounds it. `slots` decides which really are."""

import re
from dataclasses import dataclass
from typing import Literal

Syntax = Literal["single", "spaced", "double", "underscores", "dollar", "angles", "percent", "positional"]
Setting = Literal["prose", "block", "json", "code"]
"""A `block` is fenced text, as against a program's `code`."""

_NAME = r"""[^\W\d][\w-]*(?: [\w-]+){0,5}(?:\.[\w-]+|\[(?:-?\d+|\w+|"[^"\n]*"|'[^'\n]*')\])*"""
_MARKER = re.compile(
    rf"\{{\{{\{{\s*(?P<triple>{_NAME})\s*\}}\}}\}}"
    rf"|\{{\{{\s*\.?(?P<double>[#^>]?\s*{_NAME})\s*\}}\}}"
    rf"|\$\{{(?P<braced>{_NAME})\}}|\{{\$(?P<inner>{_NAME})\}}|\$(?P<closed>[A-Z][A-Z_\d]+)\$"
    rf"|\{{(?P<single>{_NAME})(?P<spec>![rs]|:[<>^]?[\d,]*(?:\.\d+)?[sdf%]?)?\}}"
    rf"|\{{ +(?P<spaced>{_NAME}) +\}}"
    r"|(?<![^\W_])__(?P<underscores>[A-Z][A-Z\d]*(?:_[A-Z\d]+)*)__(?![^\W_])"
    r"|(?<![\w$\\])\$(?P<dollar>[A-Za-z_]\w+\b)(?![^$\n]*\$(?![A-Za-z_{]))"
    rf"|<<\s?(?P<angles>{_NAME})\s?>>"
    r"|%\((?P<percent>\w+)\)s"
    r"|\{(?P<positional>\d{0,2})\}|(?P<printf>%s)\b"
)
_SYNTAXES: dict[str, Syntax] = {
    "triple": "double",
    "double": "double",
    "braced": "dollar",
    "inner": "dollar",
    "closed": "dollar",
    "single": "single",
    "spaced": "spaced",
    "underscores": "underscores",
    "dollar": "dollar",
    "angles": "angles",
    "percent": "percent",
    "positional": "positional",
    "printf": "positional",
}
_FENCE = re.compile(r"^[ \t>]*(```+|~~~+)[ \t]*([^\s`]*)[^`\n]*\n(.*?)^[ \t>]*\1", re.MULTILINE | re.DOTALL)
_TEXT_LANGUAGES = ("", "text", "txt", "plain", "plaintext", "markdown", "md", "xml", "json", "yaml", "yml")
_INLINE_CODE = re.compile(r"(?<!`)`[^`\n]+`(?!`)")
_JSON_VALUE = re.compile(r"""["'][^"'\n]*["']\s*:\s*\[?\s*(?:["'].*)?$""")
_F_STRING = re.compile(r"""(?<![\w'’])[fF](?:"[^"]*|'[^']*)$""")
# A written-out `\n` is no LaTeX command.
_LATEX_OR_PATH = re.compile(r"(?:\\[A-Za-z]{2,}(?:\{[^{}]*\})*|\\[A-Za-mo-su-z]|[\^_]|(?:^|\s|:/)/(?:\S*/)?)$")
_LABEL = re.compile(r"""[\s>*#-]*(?:[\w ()*\[\]/'-]+:[\s*]*)?["'`]*""")
_LONGEST_LEAD = 300


@dataclass(frozen=True, slots=True)
class Marker:
    name: str
    written: str
    start: int
    syntax: Syntax
    setting: Setting
    alone: bool
    """It has its line to itself, but for a label such as `Answer:`."""
    spec: str = ""
    """Python's `!r` or `:.2f`."""


def find_markers(text: str) -> list[Marker]:
    fences = list(_FENCE.finditer(text))
    inline = [code.span() for code in _INLINE_CODE.finditer(text)]
    found = []
    for match in _MARKER.finditer(text):
        group = next(name for name in _SYNTAXES if match[name] is not None)
        lead = text[text.rfind("\n", 0, match.start()) + 1 : match.start()][-_LONGEST_LEAD:]
        rest = text[match.end() : match.end() + _LONGEST_LEAD].partition("\n")[0]
        alone = _LABEL.fullmatch(lead) is not None and not rest.strip(" \t\"'`.")
        fence = next((fence for fence in fences if fence.start(3) <= match.start() < fence.end(3)), None)
        setting: Setting = "block" if fence else "prose"
        if _F_STRING.search(lead) or _LATEX_OR_PATH.search(lead):
            setting = "code"
        elif _JSON_VALUE.search(lead) and text.count("{", 0, match.start()) > text.count("}", 0, match.start()):
            setting = "json"
        elif fence and fence[2].casefold() not in _TEXT_LANGUAGES:
            setting = "block" if alone and not lead.strip() else "code"
        elif not fence and any(start < match.start() < end for start, end in inline):
            is_whole_span = (match.start() - 1, match.end() + 1) in inline
            setting = "block" if alone or is_whole_span else "code"
        name = "" if group == "printf" else match[group]
        found.append(Marker(name, match[0], match.start(), _SYNTAXES[group], setting, alone, match["spec"] or ""))
    return found


def outside_code(text: str) -> str:
    """Blanks the fenced blocks and the inline code."""
    return _INLINE_CODE.sub(" ", _FENCE.sub(" ", text))
