"""Which cases a rubric's author had already seen the judge's errors on. Figures on those are optimistic."""

import polars as pl

from trueup.domain.case import WORK
from trueup.domain.corpus import Corpus
from trueup.domain.rubric import Rubric
from trueup.ledger import events
from trueup.ledger.database import Ledger, now
from trueup.ledger.frames import load_corpus
from trueup.ledger.rubrics import first_seen

_EXPOSED = "exposed"


def record_exposure(ledger: Ledger, corpus: str) -> None:
    """Every rubric that is first measured from now on may have been written for this stored corpus."""
    if not events.history(ledger, _EXPOSED, corpus):
        events.record(ledger, _EXPOSED, corpus, {})


def exposed_cases(ledger: Ledger, corpus: Corpus, rubric: Rubric) -> pl.Series:
    """For each case, whether it was exposed before this version of the rubric was first measured.

    Cases are known by their text, so a new id, label or file name does not make one new.
    """
    written = first_seen(ledger, rubric.version) or now()
    exposed = pl.repeat(False, len(corpus), eager=True)
    for event in events.history(ledger, _EXPOSED):
        if event.time < written:
            seen = corpus if event.subject == corpus.id else load_corpus(ledger, event.subject)
            exposed |= _content(corpus).is_in(_content(seen).implode())
    return exposed


def _content(corpus: Corpus) -> pl.Series:
    texts = pl.DataFrame([corpus.column(name) for name in ("input", *WORK)])
    has_text = pl.any_horizontal(pl.all().is_not_null())
    joined = pl.concat_str(pl.all().fill_null(""), separator="\0")
    return texts.select(pl.when(has_text).then(joined).otherwise(corpus.column("id"))).to_series()
