"""Listens on a port."""

import socket
import threading
from collections.abc import Sequence
from typing import Self
from urllib.parse import urlencode

import uvicorn

from trueup.domain.access import NotSignedInError
from trueup.domain.errors import InputError
from trueup.project.identity import acting_as, current_token
from trueup.project.project import Project
from trueup.web.app import create_app
from trueup.web.auth import Sessions, host_name

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::")
_SECONDS_TO_FINISH = 3


class Server:
    """Serves the project in the working directory from a thread, for as long as the `with` block lasts.

    Port 0 takes any free one.
    """

    def __init__(self, host: str = "127.0.0.1", port: int = 0, allowed: Sequence[str] = ()) -> None:
        self._sessions = Sessions()
        app = create_app(self._sessions, {*_LOOPBACK, host.casefold(), *map(host_name, allowed)})
        # An access log would hold the sign-in link.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        self._server = uvicorn.Server(config)
        listener = _listening(host, port)
        name = _LOOPBACK[0] if host == _EVERY_ADDRESS[0] else _LOOPBACK[2] if host in _EVERY_ADDRESS else host
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join(_SECONDS_TO_FINISH + 1)  # A request may be waiting for a judge, or scoring a whole corpus.

    def link(self, path: str = "/") -> str:
        """Signs in once, as whoever started the server. Raises `NotSignedInError` if that is nobody."""
        with Project() as project:
            token = current_token() if project.actor.signed_in else None
        query = {"code": self._sessions.invite(token)} | ({} if path == "/" else {"next": path})
        return f"{self.url}/sign-in?{urlencode(query, safe='/')}"

    def greeting(self) -> str:
        """Where there are members it holds no link, since a shared server's output ends up in logs."""
        with acting_as(None):
            try:
                way_in = f"This link signs you in, once:\n  {self.link()}"
            except NotSignedInError:
                way_in = "Members sign in there with their tokens."
        return f"Serving at {self.url} until Ctrl-C. {way_in}"

    def wait(self) -> None:
        """Returns at an interrupt."""
        try:
            while self._thread.is_alive():
                threading.Event().wait(0.5)
        except KeyboardInterrupt:
            pass


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(f"cannot listen on {host} port {port}: {cause}. Choose another --port or --host.") from None
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
