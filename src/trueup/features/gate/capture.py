"""Freezes a corpus: a sample of settled work, with the weights that keep every estimate true to the whole."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Unpack

import polars as pl

from trueup.domain.access import Action
from trueup.domain.arming import ENOUGH_TO_ARM, stage_key
from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest
from trueup.domain.errors import InputError, listed, shown
from trueup.domain.role import role_of
from trueup.domain.scale import FAIL, PASS, Scale, number_text
from trueup.features.gate.attempt_files import rubric_name
from trueup.features.gate.bindings import first_scoring_command
from trueup.features.gate.report import CaptureReport, Drawn
from trueup.ledger import attempts, scorings
from trueup.ledger.database import now
from trueup.ledger.frames import store_corpus
from trueup.ledger.schema.enforcing import attempts as attempts_table
from trueup.project.project import Project
from trueup.read.cases import freeze, read_cases, require_work
from trueup.read.options import ReadOptions, TableOptions
from trueup.read.table import TableSource
from trueup.read.times import ago, moment
from trueup.stats.allotment import evenly

WINDOW, PER_PAIR, CANDIDATES = "90d", 30, 500
_OFTEN_ENOUGH = 60

Fields = dict[str, str | None]


class _Candidate(NamedTuple):
    id: str
    stage: str
    rubric: str | None
    label: str
    group: str | None
    chance: float = 1.0
    """That it is a candidate at all: under 1 for audited work."""


def capture(
    name: str,
    *,
    cases: TableSource | None = None,
    window: str | None = None,
    since: str | None = None,
    description: str | None = None,
    per_pair: int | None = None,
    candidates: int | None = None,
    seed: int = 0,
    author: str | None = None,
    **reading: Unpack[ReadOptions],
) -> CaptureReport:
    """From the settled attempts, or from labelled `cases`, which are taken whole unless a limit is given."""
    with Project(TableOptions.of(**reading)) as project:
        actor, notes = project.require(Action.CAPTURE), list[str]()
        if not (name := name.strip()) or name.casefold() == scorings.LATEST:
            raise InputError(f"a corpus needs a name of its own, not {shown(name)}")
        if any(limit is not None and limit < 2 for limit in (per_pair, candidates)):
            raise InputError("--per-pair and --candidates must be 2 or more")
        if cases is None:
            if author or any(reading.values()):
                raise InputError("--author, --map, --where and the like are for a file: give it with --from")
            start = _start(window, since)
            population = _settled_attempts(project, start, notes)
            chances = _draw(population, per_pair or PER_PAIR, candidates or CANDIDATES, seed, notes)
            fields = attempts.fields_of(project.ledger, [candidate.id for candidate in chances])
        else:
            if window or since:
                raise InputError("--window and --since choose among attempts: leave them out with --from")
            start = None
            population, fields = _labelled_cases(project, cases, author, notes)
            chances = _draw(population, per_pair or len(population), candidates or len(population), seed, notes)
        rows = [_row(candidate, chance, fields[candidate.id]) for candidate, chance in chances.items()]
        names = dict.fromkeys(column for row in rows for column, text in row.items() if text is not None)
        corpus = store_corpus(project.ledger, Corpus(pl.DataFrame(rows, schema=dict.fromkeys(names, pl.String))))
        scorings.add_capture(project.ledger, scorings.Capture(corpus, name, description, now(), actor.name))
    pairs = _counts(population, list(chances))
    report = CaptureReport(corpus=corpus, name=name, description=description, since=start, cases=len(rows), pairs=pairs)
    report.notes = notes + _size_advice(pairs) + _author_advice(rows)
    if project.options.passing:
        report.notes.append("If your own prompt answers in the labels' words, give --pass when you score it too.")
    report.next = first_scoring_command(project, corpus, (pair.stage for pair in pairs))
    return project.with_account(report)


def _start(window: str | None, since: str | None) -> str:
    if window and since:
        raise InputError("give --window or --since, not both")
    try:
        return moment(since) if since else ago(window or WINDOW)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"--since {shown(since)} {error}") from None


def _settled_attempts(project: Project, start: str, notes: list[str]) -> list[_Candidate]:
    ledger = project.ledger_if_any
    known = attempts.known(ledger, attempts_table.c.time >= start) if ledger else []
    audited = attempts.answered_in_turn(one for one in known if one.audited)
    usable = [one for one in known if one.arming is None] + audited
    if gated := sum(one.arming is not None for one in known):
        waiting = sum(one.audited for one in known) - len(audited)
        notes.append(
            f"Of {gated:,} attempts under an armed gate, {len(audited):,} count, through the audit."
            + (f" {waiting:,} more will once the queue is answered: trueup attempts audit" if waiting else "")
        )
    groups = attempts.groups(ledger, start) if ledger else {}
    found = [
        _Candidate(one.id, one.stage, one.rubric, one.label, groups.get(one.id), one.audit_chance or 1)
        for one in usable
        if one.label
    ]
    if not found:
        raise InputError(
            f"no attempt since {start[:10]} has an outcome that a person gave. {' '.join(notes)}".strip()
            + " Widen --window, record some with `trueup attempts import`, or freeze a labelled file with --from."
        )
    return found


def _labelled_cases(
    project: Project, source: TableSource, author: str | None, notes: list[str]
) -> tuple[list[_Candidate], dict[str, dict[str, str]]]:
    read = read_cases(source, project.options)
    project.options.require_applied()
    table = read.cases
    if "label" not in table and "outcome" in table:
        table = table.using(table.frame.rename({"outcome": "label"}))
    if "label" not in table:
        raise table.missing("label")
    require_work(table, None, Scale())
    rows = freeze(table, Scale(), author).frame.to_dicts()
    real = [row for row in rows if row["label"] and not role_of(row.get("role"))]
    notes += read.notes
    if not real:
        raise InputError(f"{table.source}: no case is real work with a label")
    if len(real) < len(rows):
        notes.append(f"Left out {len(rows) - len(real):,} cases that have no label, or are planted or controls.")
    found = [
        _Candidate(r["id"], stage_key(r.get("stage")), rubric_name(r.get("rubric")), r["label"], attempts.group_of(r))
        for r in real
    ]
    return found, {row["id"]: row for row in real}


def _draw(
    population: Sequence[_Candidate], per_pair: int, most: int, seed: int, notes: list[str]
) -> dict[_Candidate, float]:
    """Each drawn candidate with its chance of being drawn. Stages share evenly, then their rubrics, then outcomes."""
    strata: dict[str, dict[str | None, dict[str, list[_Candidate]]]] = defaultdict(lambda: defaultdict(dict))
    for candidate in sorted(population, key=lambda candidate: digest("capture", seed, candidate.id)):
        strata[candidate.stage][candidate.rubric].setdefault(candidate.label, []).append(candidate)
    wanted = {
        stage: {rubric: min(per_pair, sum(map(len, pair.values()))) for rubric, pair in pairs.items()}
        for stage, pairs in strata.items()
    }
    by_stage = {stage: sum(sizes.values()) for stage, sizes in wanted.items()}
    if sum(by_stage.values()) > most:
        notes.append(f"The limit of {most:,} candidates cut the sample short. --candidates raises it.")
    chances: dict[_Candidate, float] = {}
    for stage, stage_places in evenly(most, by_stage).items():
        for rubric, places in evenly(stage_places, wanted[stage]).items():
            pair = strata[stage][rubric]
            for label, count in evenly(places, {label: len(its) for label, its in pair.items()}).items():
                chances |= dict.fromkeys(_pick(pair[label], count, seed), count / len(pair[label]))
    return dict(sorted(chances.items(), key=lambda item: item[0].id))


def _pick(shuffled: list[_Candidate], count: int, seed: int) -> list[_Candidate]:
    """Each has the same chance. Work of one group says less than work of many, so the picks are spread over groups."""
    if not any(candidate.group for candidate in shuffled):
        return shuffled[:count]  # A larger capture then holds a smaller one, whose replies are paid for.
    grouped = sorted(shuffled, key=lambda candidate: digest("group", seed, candidate.group or candidate.id))
    start = int(digest("start", seed), 16) % len(grouped)
    return [grouped[(start + step * len(grouped)) // count] for step in range(count)]


def _row(candidate: _Candidate, chance: float, fields: dict[str, str]) -> Fields:
    inclusion = chance * candidate.chance
    return {
        **fields,
        "id": candidate.id,
        "stage": candidate.stage,
        "rubric": candidate.rubric,
        "label": candidate.label,
        "group": candidate.group,
        "inclusion": number_text(inclusion),
        "weight": number_text(float(fields.get("weight") or 1) / inclusion),
    }


def _counts(population: Sequence[_Candidate], drawn: Sequence[_Candidate]) -> list[Drawn]:
    pairs = {
        (stage, rubric or ""): Drawn(stage=stage, rubric=rubric, accepted=0, reworked=0, available=available)
        for (stage, rubric), available in Counter((one.stage, one.rubric) for one in population).items()
    }
    for one in drawn:
        pair = pairs[one.stage, one.rubric or ""]
        pair.accepted += one.label == PASS
        pair.reworked += one.label == FAIL
    return [pair for _, pair in sorted(pairs.items())]


def _size_advice(pairs: Sequence[Drawn]) -> list[str]:
    if not (small := [pair for pair in pairs if pair.accepted + pair.reworked < ENOUGH_TO_ARM]):
        return []
    held = all(pair.available >= ENOUGH_TO_ARM for pair in small)
    how = (
        f"capture with --per-pair {ENOUGH_TO_ARM}"
        if held
        else f"label more, then capture with --per-pair {ENOUGH_TO_ARM}"
    )
    if min(pair.accepted + pair.reworked for pair in small) < _OFTEN_ENOUGH:
        odds = "Thirty cases arm a good judge only about half the time"
    else:
        odds = "A corpus of this size leaves a good judge unarmed about one time in five"
    return [
        f"{odds}, and each further try must meet stricter bounds. "
        f"{ENOUGH_TO_ARM} a pair, half of them reworked, will usually do: before you score, {how}."
    ]


def _author_advice(rows: Sequence[Fields]) -> list[str]:
    unsigned = {str(row["stage"]) for row in rows} - {row["stage"] for row in rows if row.get("author")}
    if not unsigned:
        return []
    return [
        f"No case names its author in: {listed(sorted(unsigned))}. Self-preference will be unmeasured, and nothing "
        "armed, until a judge of another family scores the corpus too. Or give an author column or --author."
    ]
