"""Which cases have helped to shape a rubric, and which hold-outs have been used. Figures on those are optimistic."""

from collections.abc import Iterable

import polars as pl

from trueup.domain.case import WORK
from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest_bytes
from trueup.domain.errors import InputError
from trueup.domain.rubric import Rubric
from trueup.ledger import events
from trueup.ledger.database import Ledger, now
from trueup.ledger.frames import load_corpus, store_corpus
from trueup.ledger.rubrics import first_seen

_EXPOSED, _TUNED, _SPENT = "exposed", "tuned", "holdout_spent"


def record_exposure(ledger: Ledger, corpus: str) -> None:
    """Every rubric that is first measured from now on may have been written for this stored corpus."""
    if not events.history(ledger, _EXPOSED, corpus):
        events.record(ledger, _EXPOSED, corpus, {})


def record_tuning(ledger: Ledger, cases: Corpus, rubric: Rubric | None = None) -> None:
    """The same for cases that are tuned on. `rubric` came of that tuning, even if the ledger knew it before."""
    data = {"rubric": rubric.version if rubric else None}
    if data not in [event.data for event in events.history(ledger, _TUNED, cases.id)]:
        events.record(ledger, _TUNED, store_corpus(ledger, cases), data)


class Exposure:
    """Of one corpus. Each stored corpus is read once, however many stages and rubrics ask."""

    def __init__(self, ledger: Ledger, corpus: Corpus) -> None:
        self._ledger, self._corpus = ledger, corpus
        self._shared: dict[str, pl.Series] = {}

    def to(self, rubric: Rubric, part: Corpus) -> pl.Series:
        """For each case of `part`, whether this version was tuned on it, or first measured after it was exposed."""
        ledger, found = self._ledger, pl.repeat(False, len(self._corpus), eager=True)
        written = first_seen(ledger, rubric.version) or now()
        for event in (*events.history(ledger, _EXPOSED), *events.history(ledger, _TUNED)):
            if event.time < written or event.data.get("rubric") == rubric.version:
                if event.subject not in self._shared:
                    self._shared[event.subject] = _among(ledger, self._corpus, [event.subject])
                found |= self._shared[event.subject]
        return part.column("id").is_in(self._corpus.column("id").filter(found).implode()).fill_null(False)


def exposed_cases(ledger: Ledger, corpus: Corpus, rubric: Rubric) -> pl.Series:
    return Exposure(ledger, corpus).to(rubric, corpus)


def tuned_cases(ledger: Ledger, corpus: Corpus) -> pl.Series:
    """For each case, whether any rubric was tuned on it."""
    return _among(ledger, corpus, (event.subject for event in events.history(ledger, _TUNED)))


def shown_cases(ledger: Ledger, corpus: Corpus) -> pl.Series:
    """For each case, whether the user has been shown a judge's errors on a corpus that holds it."""
    return _among(ledger, corpus, (event.subject for event in events.history(ledger, _EXPOSED)))


def spent(ledger: Ledger, but: str | None = None) -> set[str]:
    """The identities of the cases and scenarios that have served as a hold-out, for any loop `but` this one."""
    return {held for event in events.history(ledger, _SPENT) if event.subject != but for held in event.data["held"]}


def spend(ledger: Ledger, loop: str, version: str, held: list[str]) -> None:
    """Call it before the hold-out is run. Only the same loop, come to the same version, may run it again."""
    earlier = [event for event in events.history(ledger, _SPENT) if not set(held).isdisjoint(event.data["held"])]
    if any((event.subject, event.data["version"]) != (loop, version) for event in earlier):
        raise InputError(
            "this hold-out was spent on another revision. Only new cases or scenarios can confirm this one."
        )
    if not earlier:
        events.record(ledger, _SPENT, loop, {"version": version, "held": held})


def identities(corpus: Corpus) -> list[str]:
    return [digest_bytes(text.encode())[:16] for text in case_contents(corpus)]


def _among(ledger: Ledger, corpus: Corpus, stored: Iterable[str]) -> pl.Series:
    found = pl.repeat(False, len(corpus), eager=True)
    for key in set(stored):
        seen = corpus if key == corpus.id else load_corpus(ledger, key)
        found |= cases_also_in(corpus, seen)
    return found


def cases_also_in(corpus: Corpus, other: Corpus) -> pl.Series:
    """For each case, whether `other` holds it too, though perhaps read without its input, or with other spacing."""
    both = all(one.column("input").count() for one in (corpus, other))
    ours, theirs = (
        case_contents(one if both else Corpus(one.frame.drop("input", strict=False))).str.replace_all(r"([,:]) ", "$1")
        for one in (corpus, other)
    )
    return ours.is_in(theirs.implode())


def case_contents(corpus: Corpus) -> pl.Series:
    """Cases are known by their text, so a new id, label or file name does not make one new."""
    texts = pl.DataFrame([corpus.column(name) for name in ("input", *WORK)])
    has_text = pl.any_horizontal(pl.all().is_not_null())
    joined = pl.concat_str(pl.all().fill_null(""), separator="\0")
    return texts.select(pl.when(has_text).then(joined).otherwise(corpus.column("id"))).to_series()
