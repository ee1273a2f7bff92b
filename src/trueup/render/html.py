"""Documents as HTML. The server's pages are made from the same templates."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from trueup.render import numbers
from trueup.render.check_rows import check_rows
from trueup.render.document import printable, words


def environment(*packages: str) -> Environment:
    """Escapes every value. The templates of `packages` come before the shared ones."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "trueup.render")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    styles = (numbers.decimal, numbers.percent, numbers.whole, numbers.money, numbers.counted, words, _sentence)
    templates.filters.update({style.__name__.lstrip("_"): style for style in styles})
    templates.globals.update(check_rows=check_rows)
    return templates


def _sentence(text: str) -> str:
    ends = text.endswith((".", "?", "!")) or ": trueup " in text
    return text[:1].upper() + text[1:] + ("" if ends else ".")
