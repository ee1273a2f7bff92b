"""The metadata, and text types that hold and sort the same on every database."""

import re

import sqlalchemy as sa

metadata = sa.MetaData()

_ESCAPE = "\uffff"  # Unicode keeps this character for a program's own use.
_ESCAPED = re.compile(f"{_ESCAPE}([01])")


class _PostgresText(sa.TypeDecorator[str]):
    """PostgreSQL cannot store NUL, and by default sorts by the rules of a language."""

    impl = sa.Text(collation="C")
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace(_ESCAPE, f"{_ESCAPE}1").replace("\0", f"{_ESCAPE}0")

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and _ESCAPED.sub(lambda match: "\0" if match[1] == "0" else _ESCAPE, value)


Text = sa.Text().with_variant(_PostgresText(), "postgresql")
