import json
import shutil
import socket
from pathlib import Path

import pytest
from support.scripted_server import Answer, ScriptedServer, user_text

import trueup

BASELINE = Path("snapshot/audit.filled.json")
SCORE = ("score", "--rubric", "rubric.json", "--snapshot", "snapshot")
METRICS = {
    "reviewed_responses": 5,
    "agreement_rate": 0.6,
    "severity_disagreements": 1,
    "evidence_citation_rate": 0.6,
    "unsupported_claim_rate": 0.2,
    "hallucinated_check_ids": ["ZZ-99"],
    "unstable_checks": ["SV-01"],
}


@pytest.fixture(autouse=True)
def audit(workdir, monkeypatch):
    shutil.copytree(Path(__file__).parent / "audit", workdir, dirs_exist_ok=True)
    for name in ("GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"):
        monkeypatch.delenv(name, raising=False)


def edit(path, change):
    document = json.loads(Path(path).read_text())
    change(document)
    Path(path).write_text(json.dumps(document))


def test_the_six_metrics_need_no_network_and_no_ledger(cli, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    ran = cli(*SCORE, "--responses", "responses.json", "--json")
    assert (ran.code, ran.json["metrics"]) == (0, METRICS)
    a, b = ran.json["models"]
    assert (a["agreement_rate"], b["agreement_rate"]) == (1.0, 0.0)
    assert (b["omitted"], b["unknown_sources"], b["not_compared"]) == (["RV-01"], ["blog"], ["ID-01"])
    assert ran.json["per_check_stability"] == {"ID-02": 1, "SV-01": 2, "RV-01": None}
    assert not Path(".trueup").exists()


def test_a_ledger_that_is_there_keeps_the_score_and_is_never_needed(cli):
    signed_in = {"TRUEUP_TOKEN": trueup.add_member("ada").token}
    offline = *SCORE, "--responses", "responses.json", "--json"
    run = cli(*offline, env=signed_in).json["run"]
    assert cli("report", run, "--json", env=signed_in).json["metrics"] == METRICS
    assert cli(*SCORE, "--mock", "--json", env=signed_in).json["run"] is None
    stranger = cli(*offline)
    assert (stranger.code, stranger.json["run"], stranger.json["metrics"]) == (0, None, METRICS)
    assert "Not kept" in stranger.json["notes"][-1]
    assert cli(*offline, env={"TRUEUP_DB": "sqlite:///other.db"}).json["run"]
    on_a_server = cli(*offline, env={"TRUEUP_DB": "postgresql:///trueup?host=/nonexistent"}).json
    assert (on_a_server["run"], on_a_server["notes"]) == (None, stranger.json["notes"][:-1])


def test_the_text_names_what_the_rates_hide(cli):
    out = cli(*SCORE, "--responses", "responses.json").out
    for detail in ("left out RV-01", "not a source: blog", "SV-01 (spread 2)", "ZZ-99"):
        assert detail in out


@pytest.mark.parametrize("first_score", [2, 0])
def test_the_mock_disagrees_exactly_once(cli, first_score):
    edit(BASELINE, lambda audit: audit["checks"]["ID-02"].update(score=first_score))
    for _ in range(2):
        assert cli(*SCORE, "--mock", "--out", "evals/demo/result.json").code == 0
    result = json.loads(Path("evals/demo/result.json").read_text())
    assert [len(model["disagreements"]) for model in result["models"]] == [0, 1]
    assert (result["mode"], result["metrics"]["agreement_rate"]) == ("mock", 5 / 6)


def test_other_spellings_give_the_same_metrics(cli):
    def respell(responses):
        checks = responses["models"][0]["checks"]
        checks["SV-01"] = {"score": "3", "confidence": " Strong Signal.", "evidence_refs": "website"}
        checks["PH-01"] = checks["OD-01"] = {"score": 4}
        responses["models"][1]["checks"]["ID-02"]["evidence_refs"] = None

    edit("responses.json", respell)
    assert cli(*SCORE, "--responses", "responses.json", "--json").json["metrics"] == METRICS


def test_a_missing_or_impossible_score_is_named_and_never_agrees(cli):
    checks = {"ID-02": {"score": None}, "SV-01": {"score": 9}}
    Path("one.json").write_text(json.dumps({"model": {"name": "solo"}, "checks": checks}))
    (model,) = cli(*SCORE, "--responses", "one.json", "--json").json["models"]
    assert (model["name"], model["agreement_rate"], model["off_scale"]) == ("solo", 0, ["ID-02", "SV-01"])


@pytest.mark.parametrize(
    ("responses", "cause"),
    [
        ({"models": []}, "models: the list is empty"),
        ({"models": [{"checks": {"ZZ-99": {"score": 1}}}]}, "no response is to a check"),
        ({"models": [{"checks": {"ID-02": {"score": "high"}}}]}, "models.1.checks.ID-02.score"),
        ([], "expected an object"),
    ],
)
def test_bad_responses(cli, responses, cause):
    Path("bad.json").write_text(json.dumps(responses))
    ran = cli(*SCORE, "--responses", "bad.json")
    assert ran.code == 2 and "bad.json" in ran.err and cause in ran.err


@pytest.mark.parametrize("arguments", [(), ("--mock", "--responses", "responses.json"), ("--mock", "--live")])
def test_needs_one_source_of_responses(cli, arguments):
    assert cli(*SCORE, *arguments).code == 2


@pytest.mark.parametrize("target", [BASELINE, Path("rubric.json"), Path("responses.json")])
def test_never_writes_over_an_input(cli, target):
    before = target.read_bytes()
    assert cli(*SCORE, "--mock", "--out", target).code == 2
    assert target.read_bytes() == before


@pytest.fixture
def provider(monkeypatch):
    def script(_, body):
        if body["model"] == "wordy":
            return Answer('{"checks": {', finish="length")
        return json.dumps({"checks": json.loads(Path("responses.json").read_text())["models"][0]["checks"]})

    with ScriptedServer(script) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        yield server


def test_a_live_judge_sees_the_evidence_and_not_the_baseline(cli, provider):
    edit(BASELINE, lambda audit: audit.update(facts={"name": "Acme Drains"}))
    before = BASELINE.read_bytes()
    live = cli(*SCORE, "--judge", "openai:small", "--out", "live.json", "--json")
    assert (live.code, live.json["metrics"]["agreement_rate"], live.json["spend"]["calls"]) == (0, 1, 1)
    (request,) = provider.requests
    assert "Acme Drains" in user_text(request.body) and "score" not in user_text(request.body)
    assert [name in json.dumps(request.body) for name in ("SV-01", "ID-01", "PH-01", "OD-01")] == [True, *[False] * 3]
    assert BASELINE.read_bytes() == before
    assert cli(*SCORE, "--responses", "live.json", "--json").json["metrics"] == live.json["metrics"]
    assert cli(*SCORE, "--mock", "--out", "live.json").code == 2
    assert cli(*SCORE, "--judge", "openai:small", "--json").json["spend"]["calls"] == 0


def test_ci_asks_a_judge_only_with_live(cli, provider):
    refused = cli(*SCORE, "--judge", "openai:small", env={"CI": "true"})
    assert refused.code == 2 and "--live" in refused.err and not provider.requests
    assert cli(*SCORE, "--judge", "openai:small", "--live", env={"CI": "true"}).code == 0


def test_a_reply_without_responses_is_unmeasured(cli, provider):
    ran = cli(*SCORE, "--judge", "openai:small", "--judge", "openai:wordy", "--json")
    assert ran.code == 3 and "cut off" in ran.json["notes"][0]
    assert [model["agreement_rate"] for model in ran.json["models"]] == [1, None]


def test_live_responses_meet_the_same_validation(cli):
    Path("own.py").write_text(
        "def answer(audit): return {'checks': {c['id']: {'score': 'ok'} for c in audit['checks']}}"
    )
    ran = cli(*SCORE, "--judge", "python:own:answer", "--json")
    assert ran.code == 3 and "checks.ID-02.score" in ran.json["notes"][0]
