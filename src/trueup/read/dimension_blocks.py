"""The weighted dimensions of a rubric that is written as Markdown, in any of the usual layouts."""

import re
from collections.abc import Iterator
from itertools import groupby

from trueup.domain.markdown_sections import Dimension, Section, sections

_NUMBER = r"(?<![\w.])(\d+(?:\.\d+)?|\.\d+) ?(%?)"
_NAMED_WEIGHT = re.compile(rf"\bweight\W{{1,4}}?{_NUMBER}", re.IGNORECASE)
_BARE_WEIGHT = re.compile(r"(?:\(|[—–:-] )(?:(\d+(?:\.\d+)?) ?(%)|(0\.\d+)())(?: weight)?(?:[),]|\W*$)")
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?^[ \t]*\1", re.MULTILINE | re.DOTALL)
_TABLE = re.compile(r"^.*\|.*\n[ \t]*[-:|][-:| \t]*\n(?:.*\|.*\n?)+", re.MULTILINE)
_ITEM = re.compile(
    r"^([ \t]*)(\d+[.)]|[-*]) +\*\*(.+?)\*\*"
    r"( *\([^)\n]*\)|:? *[—–:-]? (?:weight:? )?(?:\d+ ?%|0\.\d+)(?=[.,:;]\B| [—–-]|$))?"
    r"(.*(?:\n+\1[ \t]+.*)*)",
    re.MULTILINE,
)
_YAML = re.compile(r"^([ \t]*)dimensions:.*\n((?:(?:\1[ \t].*|\1- .*|[ \t]*)\n)+)", re.MULTILINE)
_YAML_KEY = re.compile(r"^([ \t]*)(?:-[ {]+name: *([\w -]+)|([\w-]+):)", re.MULTILINE)


def dimension_blocks(text: str) -> list[list[Dimension]]:
    """A file may list its dimensions twice, or hold a rubric for each of several modes."""
    parts = sections(text)
    blocks = list(_headings(parts))
    for section in parts:
        prose = _FENCED.sub(lambda fence: "\n" * fence[0].count("\n"), section.body)
        blocks += [*_tables(prose, section.line), *_items(prose, section.line), *_yaml(section.body, section.line)]
    return sorted((block for block in blocks if block), key=lambda block: block[0].line)


def _amount(digits: str, percent: str) -> float:
    return float(digits) / (100 if percent else 1)


def _titled(title: str, line: int, prose: str) -> Dimension | None:
    """`Accuracy (25%)` and `2. Accuracy, weight 0.25` are titles of dimensions."""
    if not (found := _NAMED_WEIGHT.search(title) or _BARE_WEIGHT.search(title)):
        return None
    digits, percent = (group for group in found.groups() if group is not None)
    return Dimension(_name(title[: found.start()]), _amount(digits, percent), line, prose)


def _name(title: str) -> str:
    bare = re.sub(r"[*`]|\(.*", "", title)
    return re.sub(
        r"^\s*(?:(?:dimension *)?\d+[.):]|(?:dimension|criterion) *:) *", "", bare, flags=re.IGNORECASE
    ).strip(" .,:—–-")


def _line(text: str, place: int, heading: int) -> int:
    return heading + 1 + text.count("\n", 0, place)


def _headings(parts: list[Section]) -> Iterator[list[Dimension]]:
    block: list[Dimension] = []
    level = 0
    for section in parts:
        if block and section.level < level:
            yield block if len(block) > 1 else []
            block = []
        if dimension := _titled(section.title, section.line, section.body):
            block.append(dimension)
            level = section.level
    # One heading with a percentage in it is more likely a target than a rubric.
    yield block if len(block) > 1 else []


def _tables(text: str, heading: int) -> Iterator[list[Dimension]]:
    for table in _TABLE.finditer(text):
        header, _, *rows = (re.split(r"(?<!\\)\|", row.strip().strip("|")) for row in table[0].strip().split("\n"))
        named = next((n for n, cell in enumerate(header) if cell.strip() not in ("", "#")), 0)
        for column in (n for n, cell in enumerate(header) if "weight" in cell.casefold() and n != named):
            yield [
                Dimension(_name(cells[named]), _amount(*found.groups()), line, " | ".join(cells[column + 1 :]))
                for line, cells in enumerate(rows, _line(text, table.start(), heading) + 2)
                if len(cells) > max(column, named)
                and (found := re.search(_NUMBER, cells[column]))
                and _name(cells[named]).casefold() not in ("", "total", "sum", "overall")
            ]


def _items(text: str, heading: int) -> Iterator[list[Dimension]]:
    """Items may stand inside a step of a longer list, so the search goes on within each."""
    found, place, lists = [], 0, 0
    while item := _ITEM.search(text, place):
        if dimension := _titled(
            item[3] + re.sub(r"^[ :—–-]+(?=\d)", " - ", item[4] or ""), _line(text, item.start(), heading), item[5]
        ):
            lists += item[2][:-1] == "1"
            found.append(((lists, item[1]), dimension))
        place = item.end() if dimension else item.end(3)
    blocks = ([dimension for _, dimension in its] for _, its in groupby(found, key=lambda pair: pair[0]))
    return (block for block in blocks if len(block) > 1)


def _yaml(text: str, heading: int) -> Iterator[list[Dimension]]:
    """These blocks are templates, with placeholders that no YAML parser accepts."""
    for block in _YAML.finditer(text + "\n"):
        rows = re.sub(r"#.*", lambda comment: " " * len(comment[0]), block[2])
        keys = list(_YAML_KEY.finditer(rows))
        keys = [key for key in keys if key[1] == keys[0][1]]
        yield [
            Dimension(
                key[2] or key[3],
                _amount(*found.groups()),
                _line(text, block.start(2) + key.start(), heading),
                from_yaml=True,
            )
            for key, end in zip(keys, [*(key.start() for key in keys[1:]), len(rows)], strict=False)
            if (found := _NAMED_WEIGHT.search(rows, key.end(), end))
        ]
