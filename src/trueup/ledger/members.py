"""Members and their tokens. Only a token's hash is kept."""

import hashlib
import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, select

from trueup.domain.access import Kind, Role
from trueup.ledger.database import now
from trueup.ledger.schema.workspace import members

_PREFIX = "tu_"


@dataclass(frozen=True)
class MemberRow:
    token_hash: str
    name: str
    role: Role
    kind: Kind
    added: str
    added_by: str
    revoked: str | None


def any_exist(connection: Connection) -> bool:
    return connection.scalar(select(members.c.name).limit(1)) is not None


def everyone(connection: Connection) -> list[MemberRow]:
    return [MemberRow(**row) for row in connection.execute(select(members).order_by(members.c.added)).mappings()]


def holder_of(connection: Connection, token: str) -> MemberRow | None:
    row = connection.execute(select(members).where(members.c.token_hash == _hashed(token))).mappings().first()
    return MemberRow(**row) if row else None


def add(connection: Connection, name: str, role: Role, kind: Kind, by: str) -> str:
    """Returns the new token."""
    token = _PREFIX + secrets.token_hex(20)
    row = {"token_hash": _hashed(token), "name": name, "role": role, "kind": kind, "added": now(), "added_by": by}
    connection.execute(members.insert(), row)
    return token


def revoke(connection: Connection, member: MemberRow) -> None:
    connection.execute(members.update().where(members.c.token_hash == member.token_hash).values(revoked=now()))


def _hashed(token: str) -> str:
    # 160 random bits cannot be guessed, so a slow or salted hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
