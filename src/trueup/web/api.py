"""The JSON API. A caller sends text and figures: nothing here takes a file, a rubric or a judge to run."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field

import trueup
from trueup.domain.report import Report
from trueup.features.gate.attempts import receive_attempts
from trueup.features.gate.report import AttemptsReport, CaptureReport, GateReport, ScoringReport, StatusReport
from trueup.features.runs.report import RunList
from trueup.features.workspace.report import SpendingReport
from trueup.web.bodies import Body


class Refusal(BaseModel):
    error: str


router = APIRouter(
    prefix="/api",
    dependencies=[Depends(HTTPBearer(auto_error=False))],  # For the schema alone: the guard reads the token.
    responses={
        "4XX": {"model": Refusal, "description": "Bad input, no valid token, or the wrong role."},
        503: {"model": Refusal, "description": "The ledger cannot be reached."},
    },
    generate_unique_id_function=lambda route: route.name,
)


Budget = Annotated[float | None, Field(description="A hard cap on what this request spends, in US dollars.")]


class Work(Body):
    output: str = Field("", description="The work itself.")
    stage: str | None = Field(None, description="The stage that the work is for.")
    input: str | None = Field(None, description="What was asked for.")
    context: str | None = Field(None, description="What the work should rest on.")
    author: str | None = Field(None, description="The model or person that wrote the work.")
    task: str | None = Field(None, description="Ties together the attempts at one job.")
    fields: dict[str, str] = Field(default_factory=dict, description="Further columns that the rubric reads.")
    budget: Budget = None


class Attempts(Body):
    attempts: list[dict[str, Any]] = Field(
        description="Rows as in a file of attempts: `output`, `stage`, `time`, `outcome` and so on, but no `files`."
    )


class Outcome(Body):
    attempt: str = Field(description="The attempt's id.")
    outcome: str = Field(description="`accepted` or `reworked`.")


class Capture(Body):
    name: str = Field(description="What to call the corpus.")
    description: str | None = Field(None, description="Why the sample was taken.")
    window: str | None = Field(None, description="How far back to draw, such as `30d`.")
    since: str | None = Field(None, description="A date, in place of `window`.")
    per_pair: int | None = Field(None, description="The most cases of a stage and rubric: 30. Arming is surer on 100.")
    candidates: int | None = Field(None, description="The most cases over all stages: 500.")
    seed: int = Field(0, ge=0, description="Fixes the draw.")


class Scoring(Body):
    corpus: str | None = Field(None, description="Its name or id. By default the latest.")
    budget: Budget = None


class Repeat(Body):
    scoring_run: str | None = Field(None, description="By default the latest.")
    budget: Budget = None


@router.post("/gate")
def gate(work: Work) -> GateReport:
    """Judge one piece of work. It may go on when `exit_code` is 0. For any member."""
    return trueup.gate(work.output, **work.model_dump(exclude={"output"}))


@router.post("/attempts")
def record_attempts(given: Attempts) -> AttemptsReport:
    """Record attempts. Sending them twice changes nothing. For any member."""
    return receive_attempts(given.attempts)


@router.post("/outcomes")
def settle(given: Outcome) -> AttemptsReport:
    """Say what became of an attempt. For any member who is a person."""
    return trueup.settle(given.attempt, given.outcome)


@router.post("/capture")
def capture(given: Capture) -> CaptureReport:
    """Freeze a corpus of settled attempts. For an owner or admin who is a person."""
    return trueup.capture(**given.model_dump())


@router.post("/scoring", response_model=ScoringReport)
def score_corpus(given: Scoring) -> Report:
    """Score a corpus with the judges in `trueup.toml`, and answer at the end. For an owner or admin who is a person."""
    return trueup.score_corpus(given.corpus, budget=given.budget)


@router.post("/repeat")
def repeat(given: Repeat) -> ScoringReport:
    """Make the second trial of a scoring run. A retry is the same run. For an owner or admin who is a person."""
    return trueup.repeat(given.scoring_run, budget=given.budget)


@router.get("/corpora/{corpus}")
def corpus_report(corpus: str) -> ScoringReport:
    """The checks, progress and spend of a corpus, by its name, its id or `latest`."""
    return trueup.corpus_report(corpus)


@router.get("/reports")
def list_reports() -> RunList:
    """The latest runs."""
    return trueup.list_runs()


@router.get("/reports/{run}", response_model=Report)
def report(run: str) -> Response:
    """The report of any run, as `--json` prints it. Its `kind` says which further fields it has."""
    return Response(trueup.report(run).model_dump_json(), media_type="application/json")


@router.get("/status")
def status() -> StatusReport:
    """Which judges are armed, and what the others lack."""
    return trueup.status()


@router.get("/spend")
def spend(month: str | None = None) -> SpendingReport:
    """What was spent in a month such as `2027-01`, or in `all`. By default the current one."""
    return trueup.spend(month)
