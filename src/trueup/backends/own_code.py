"""What commands and functions share: the user's own code, with a flat price if any."""

from collections.abc import Iterable
from pathlib import Path

from trueup.backends.base import Backend, Setup
from trueup.domain.digest import digest, digest_bytes
from trueup.domain.exchange import Finish, Reply, Request
from trueup.read.text import read_bytes


class OwnCode(Backend):
    style = "case"
    concurrency = 8

    def __init__(self, setup: Setup, code: Iterable[Path]) -> None:
        """Editing `code`, or a file that the judge declares, makes it a different judge."""
        self.judge = setup.judge
        self.model = self.judge.provider
        files = [*code, *(setup.root / name for name in self.judge.files)]
        # A checkout on Windows must have the same fingerprint.
        contents = [digest_bytes(read_bytes(path).replace(b"\r\n", b"\n")) for path in files]
        self.fingerprint = digest(self.judge.provider, self.judge.target, contents)

    def most_usd(self, request: Request) -> float | None:
        return self._usd

    def reply(self, text: str, finish: Finish = "stop") -> Reply:
        return Reply(text.encode(errors="replace").decode(), finish, usd=self._usd)

    @property
    def _usd(self) -> float | None:
        return self.judge.price.call if self.judge.price else None
