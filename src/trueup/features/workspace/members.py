"""Who belongs to a workspace."""

from dataclasses import asdict
from typing import get_args

from sqlalchemy import Connection

from trueup.domain.access import Action, NotSignedInError, Role
from trueup.domain.errors import InputError, shown, suggestion
from trueup.features.workspace.report import BarsReport, Member, MembersReport
from trueup.ledger import members
from trueup.ledger.members import MemberRow
from trueup.project import identity
from trueup.project.project import Project

_LONGEST_NAME = 100


def add_member(name: str, role: str | None = None, *, agent: bool = False) -> MembersReport:
    """The report holds the new token. The first member is an owner; later ones are plain members by default."""
    with Project() as project:
        actor = project.require(Action.MANAGE_MEMBERS)
        first = not actor.signed_in
        name, its_role = _checked_name(name), _checked_role(role or ("owner" if first else "member"))
        if first and (agent or its_role != "owner"):
            raise InputError("the first member must be an owner and a person, or nobody could manage the workspace")
        actor.require(_managing(its_role))
        with project.ledger.writing() as connection:
            if first and members.any_exist(connection):
                raise NotSignedInError("this workspace has just got its first member, so you must sign in")
            if name.casefold() in _valid(connection):
                raise InputError(f"{shown(name)} is a member already. For a new token, use: trueup member rotate")
            token = members.add(connection, name, its_role, "agent" if agent else "person", actor.name)
            report = _with_token(connection, token)
        if first:
            report.notes.append("From now on, every command that uses this workspace needs a member's token.")
            changes = identity.approve(project.ledger, project.settings, name)
            report.notes += [f"Approved as it stands in trueup.toml: {change}." for change in changes]
        return report


def list_members() -> MembersReport:
    """Every token that was ever issued, revoked ones too, by its holder."""
    with Project() as project:
        if (ledger := project.ledger_if_any) is None:
            return MembersReport()
        with ledger.reading() as connection:
            return MembersReport(members=[_public(member) for member in members.everyone(connection)])


def revoke_member(name: str) -> MembersReport:
    """The member's token stops working at once. What they recorded stays."""
    with Project() as project:
        actor = project.require(Action.MANAGE_MEMBERS)
        with project.ledger.writing() as connection:
            member = _named(connection, name)
            actor.require(_managing(member.role))
            owners = [m for m in _valid(connection).values() if (m.role, m.kind) == ("owner", "person")]
            if owners == [member]:
                raise InputError(f"{shown(member.name)} is the last owner who is a person. Add another owner first.")
            members.revoke(connection, member)
            revoked = [m for m in members.everyone(connection) if m.token_hash == member.token_hash]
            return MembersReport(members=[_public(m) for m in revoked])


def rotate_token(name: str) -> MembersReport:
    """Revoke a member's token and issue another. People may do so for themselves."""
    with Project() as project:
        actor = project.actor
        with project.ledger.writing() as connection:
            member = _named(connection, name)
            if not (actor.is_person and actor.name == member.name):
                actor.require(_managing(member.role))
            members.revoke(connection, member)
            return _with_token(connection, members.add(connection, member.name, member.role, member.kind, actor.name))


def approve_bars() -> BarsReport:
    """Accept the bars, waivers and critical stages that `trueup.toml` holds now."""
    with Project() as project:
        actor = project.require(Action.CHANGE_BARS)
        return BarsReport(loosened=identity.approve(project.ledger, project.settings, actor.name))


def _managing(role: Role) -> Action:
    return Action.MANAGE_MEMBERS if role == "member" else Action.MANAGE_OWNERS


def _checked_name(name: str) -> str:
    name = name.strip()
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise InputError(f"a member's name must be one line of 1 to {_LONGEST_NAME} printable characters")
    return name


def _checked_role(given: str) -> Role:
    roles: tuple[Role, ...] = get_args(Role)
    for role in roles:
        if role == given.strip().casefold():
            return role
    raise InputError(f"there is no role {shown(given)}: use {', '.join(roles)}")


def _valid(connection: Connection) -> dict[str, MemberRow]:
    return {member.name.casefold(): member for member in members.everyone(connection) if not member.revoked}


def _named(connection: Connection, name: str) -> MemberRow:
    valid, key = _valid(connection), name.strip().casefold()
    if key not in valid:
        raise InputError(f"no member called {shown(name)} has a valid token.{suggestion(key, valid)}")
    return valid[key]


def _with_token(connection: Connection, token: str) -> MembersReport:
    member = members.holder_of(connection, token)
    assert member
    return MembersReport(members=[_public(member)], token=token)


def _public(member: MemberRow) -> Member:
    return Member(**{field: value for field, value in asdict(member).items() if field in Member.model_fields})
