"""A comparison of trials that were recorded elsewhere. No call is made."""

from collections.abc import Mapping, Sequence

import polars as pl

from trueup.domain.errors import InputError, listed, shown
from trueup.domain.exchange import Reply
from trueup.domain.judgment import no_verdict
from trueup.domain.scale import Scale
from trueup.features.compare.analysis import SIDES, ComparisonData
from trueup.features.compare.conclude import concluded, field_scale, fields_of
from trueup.features.compare.fixtures import Fixture, fixtures_in
from trueup.features.compare.reply_field import read_field
from trueup.features.compare.report import ComparisonReport, Version
from trueup.ledger.frames import store_corpus
from trueup.project.project import Project
from trueup.project.recorded import left_out, threshold_of, with_replies_read
from trueup.project.run import Run, RunSettings
from trueup.read.cases import freeze
from trueup.read.cells import ROW
from trueup.read.fitting import as_meaning
from trueup.read.label_matching import require_same_work
from trueup.read.rubric import RubricSource
from trueup.read.scales import scale_of
from trueup.read.table import Table
from trueup.read.verdicts import keyed, read_recorded


def compare_recorded(
    project: Project,
    cases: Table | None,
    verdicts: Table,
    variants: tuple[str | None, str | None],
    rubrics: Sequence[RubricSource],
    field: str | None,
    notes: list[str],
) -> ComparisonReport:
    """A rubric, if one is given, says only what the verdicts mean."""
    project.options.require_found()
    verdicts, names = _two_arms(keyed(verdicts), variants)
    if cases:
        require_same_work(cases, verdicts)
    cases = cases or verdicts.using(verdicts.frame.select("id", ROW).unique("id", keep="first", maintain_order=True))
    fixtures = fixtures_in(cases)
    meaning = [as_meaning(rubric, cases, project.options) for rubric in project.rubrics(rubrics)] if rubrics else []
    project.options.require_applied()
    if verdicts.tool and not field:
        verdicts = with_replies_read(verdicts, scale_of(meaning, cases, verdicts), meaning[0] if meaning else None)
    if field or ("reply" in verdicts and not {"verdict", "score"} & {*verdicts.columns}):
        verdicts, scale, threshold = _with_classes(verdicts, fixtures, field), field_scale(meaning, cases), None
        # Whatever the field held is a class, on the labels' scale or not.
        allowed = Scale("classes", tuple(verdicts.spellings("verdict")))
    else:
        scale = allowed = scale_of(meaning, cases, verdicts)
        threshold = threshold_of(meaning[0] if meaning else None, verdicts)
    corpus = freeze(cases, scale)
    recorded = read_recorded(verdicts, corpus.frame["id"], allowed, threshold)
    whole = recorded.judgments.with_columns(criterion=pl.lit(None, pl.String))
    judgments = pl.concat(
        whole.filter(variant=name).with_columns(variant=pl.lit(side)) for side, name in zip(SIDES, names, strict=True)
    )
    report = ComparisonReport(
        judge=whole["judge"][0],
        old=Version(name=names[0]),
        new=Version(name=names[1]),
        corpus=store_corpus(project.ledger, corpus),
        notes=notes + left_out(recorded),
    )
    with Run(project, report.kind, [verdicts.source, names], RunSettings(), corpus=corpus.id) as run:
        return concluded(project, run, report, ComparisonData(corpus, fixtures, scale, judgments))


def _two_arms(verdicts: Table, variants: tuple[str | None, str | None]) -> tuple[Table, list[str]]:
    """One judge's whole judgments under the two variants, and those as the table spells them."""
    spellings = {name.casefold(): name for name in verdicts.spellings("variant")}
    if not spellings:
        raise InputError(f"{verdicts.source}: no 'variant' column tells the arms apart. Use --map variant=COLUMN.")
    names = []
    for side, given in zip(SIDES, variants, strict=True):
        if (name := spellings.get((given or "").strip().casefold())) is None:
            fault = f"there is no variant {shown(given)}" if given else f"--{side} must name a variant"
            raise InputError(f"{verdicts.source}: {fault}. It has: {listed(spellings.values())}")
        names.append(name)
    frame = verdicts.frame.filter(pl.col("variant").is_in(names), pl.col("order").ne_missing("shuffled"))
    kept = verdicts.using(frame.filter(pl.col("criterion").is_null()) if frame["criterion"].has_nulls() else frame)
    for column in ("judge", "criterion"):
        if len(several := kept.spellings(column)) > 1:
            raise InputError(
                f"{verdicts.source}: a comparison holds the {column} still, and there are several: "
                f"{listed(several, 6)}. Choose with --where {column}=NAME."
            )
    return kept.using(kept.frame.with_columns(pl.col("trial").cast(pl.String))), names


def _with_classes(verdicts: Table, fixtures: Mapping[str, Fixture], field: str | None) -> Table:
    """Reads each trial's class from its reply."""
    if "reply" not in verdicts:
        raise verdicts.missing("reply")
    fields = fields_of(fixtures, field, verdicts.spellings("reply"))
    read = [
        read_field(Reply(text), fields.get(name, field) or "verdict") if text else no_verdict("not_recorded")
        for name, text in verdicts.frame.select("id", "reply").iter_rows()
    ]
    if not any(judgment.verdict for judgment in read):
        raise InputError(
            f"{verdicts.source}: no reply has the field {field or 'verdict'!r}. "
            "Say where the class stands, as in --field 'findings[0].autofix_class'."
        )
    columns = (
        pl.Series(name, [getattr(judgment, name) for judgment in read], pl.String) for name in ("verdict", "cause")
    )
    return verdicts.using(verdicts.frame.with_columns(columns))
