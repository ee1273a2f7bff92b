"""The one rule on who may do what."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from trueup.domain.errors import InputError

Role = Literal["owner", "admin", "member"]
Kind = Literal["person", "agent"]


class AccessError(InputError):
    """A refusal. It is always one of the two kinds below."""


class NotSignedInError(AccessError):
    """The workspace has members, and the token is missing, unknown or revoked."""


class NotAllowedError(AccessError):
    """The caller is known, and may not do this."""


class Action(Enum):
    """Each value ends the sentence "you may not ..."."""

    WATCH = "watch for drift"
    VIEW = "use this workspace"
    SUBMIT = "submit work"
    LABEL = "give a label that counts as ground truth"
    CAPTURE = "capture a corpus"
    SCORE = "score a corpus"
    REPEAT = "repeat a scoring run"
    DISARM = "disarm a judge"
    CHANGE_BARS = "change the bars"
    CHANGE_LIMITS = "change the spending limit"
    MANAGE_MEMBERS = "add or revoke members"
    MANAGE_OWNERS = "add or revoke an owner or an admin"


_FOR_EVERY_MEMBER = (Action.WATCH, Action.VIEW, Action.SUBMIT)
_ROLES_NEEDED: dict[Action, tuple[Role, ...]] = {
    Action.LABEL: ("owner", "admin", "member"),
    Action.MANAGE_OWNERS: ("owner",),
}


@dataclass(frozen=True)
class Actor:
    """Whoever is asking."""

    name: str
    role: Role
    kind: Kind
    signed_in: bool = True
    """False in a workspace with no members, which belongs to whoever runs the command."""

    @property
    def is_person(self) -> bool:
        return self.kind == "person"

    def may(self, action: Action) -> bool:
        return action in _FOR_EVERY_MEMBER or (self.is_person and self.role in _roles_for(action))

    def require(self, action: Action) -> None:
        if self.may(action):
            return
        if not self.signed_in:
            raise NotAllowedError(
                f"only a person may {action.value}, and this is {self.name}. Ask a person to run it in their terminal."
            )
        if not self.is_person:
            raise NotAllowedError(f"only a person may {action.value}, and the token of {self.name!r} is an agent's")
        roles = " or an ".join(_roles_for(action))
        raise NotAllowedError(f"only an {roles} may {action.value}, and the role of {self.name!r} is {self.role}")


def _roles_for(action: Action) -> tuple[Role, ...]:
    return _ROLES_NEEDED.get(action, ("owner", "admin"))
