"""Brings a database to the schema of this version."""

from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from trueup.domain.errors import InputError
from trueup.ledger import schema

# Alembic's own record. Reading it here spares every command the import of Alembic.
_stamp = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def revision_of(connection: Connection) -> str | None:
    return connection.scalar(select(_stamp)) if inspect(connection).has_table(_stamp.name) else None


def bring_up_to_date(connection: Connection) -> None:
    revision = revision_of(connection)
    if revision is None:
        schema.metadata.create_all(connection, checkfirst=False)
        _stamp.create(connection)
        connection.execute(_stamp.insert().values(version_num=schema.REVISION))
    elif revision > schema.REVISION:
        raise InputError("the ledger was written by a newer trueup: upgrade trueup to open it")
    elif revision < schema.REVISION:
        migrate(connection)


def migrate(connection: Connection, revision: str = "head") -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(settings, revision)
