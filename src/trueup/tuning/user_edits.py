"""The user as the loop's editor. They edit their own file, and the ledger keeps each text that the loop has read."""

from trueup.domain.digest import digest
from trueup.ledger import events
from trueup.ledger.database import Ledger
from trueup.tuning.loop import PausedError

_EDITED = "edited"


class UserEdits:
    def __init__(self, ledger: Ledger, subject: str, current: str, no_edit: bool, series: str = "") -> None:
        """Takes up the last loop on `subject`, unless that has ended and the file has changed or `series` is new."""
        self.series = series
        """The series of draws in which the loop began."""
        self._ledger, self._subject, self._current, self._no_edit = ledger, subject, current, no_edit
        self._texts: list[str] = []
        self._ended, self._loops, self._taken = False, 0, 0
        for event in events.history(ledger, _EDITED, subject):
            self._follow(event.data)
        if not self._texts or (self._ended and (current != self._texts[-1] or series not in ("", self.series))):
            self._record({"opens": series, "text": current})

    @property
    def original(self) -> str:
        return self._texts[0]

    @property
    def loop(self) -> str:
        """The same at every resumption of one loop."""
        return digest(self._subject, self._loops)

    def next_text(self) -> str | None:
        """The text after the next edit, or None where the user chose to make none."""
        self._taken += 1
        if self._taken == len(self._texts):
            if self._current == self._texts[-1] and not self._no_edit:
                raise PausedError
            self._record({"text": self._current})
            self._no_edit = False
        before, after = self._texts[self._taken - 1 : self._taken + 1]
        return None if after == before else after

    def end(self) -> None:
        if not self._ended:
            self._record({"ends": True})

    def _record(self, data: dict[str, object]) -> None:
        events.record(self._ledger, _EDITED, self._subject, data)
        self._follow(data)

    def _follow(self, data: dict[str, object]) -> None:
        if "opens" in data:
            self._texts, self._loops = [], self._loops + 1
            self.series = str(data["opens"])
        if "text" in data:
            self._texts.append(str(data["text"]))
        self._ended = "ends" in data
