"""Who has signed in from a browser. Sessions end with the server, and a cookie never holds a member's token."""

import secrets
from dataclasses import dataclass, field


def _secret() -> str:
    return secrets.token_urlsafe(32)


@dataclass(frozen=True)
class Session:
    token: str | None = field(repr=False)
    """None for whoever started the server of a workspace with no members."""
    id: str = field(default_factory=_secret, repr=False)
    form_token: str = field(default_factory=_secret, repr=False)


class Sessions:
    def __init__(self) -> None:
        # Browsers share cookies between the ports of a host, so two servers need two names.
        self.cookie = f"trueup-{secrets.token_hex(4)}"
        self._open: dict[str, Session] = {}
        self._invited: dict[str, Session] = {}

    def invite(self, token: str | None) -> str:
        """A code that signs in once."""
        code = _secret()
        self._invited[code] = Session(token)
        return code

    def accept(self, code: str) -> Session | None:
        session = self._invited.pop(code, None)
        return session and self.open(session)

    def open(self, session: Session) -> Session:
        self._open[session.id] = session
        return session

    def find(self, session_id: str | None) -> Session | None:
        return self._open.get(session_id or "")

    def close(self, session: Session) -> None:
        self._open.pop(session.id, None)
