from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.armed_project import SETTINGS, arm, calls, start_project
from support.corpora import labelled, recorded, write
from support.ledger import everything_recorded

import trueup
from trueup.project.identity import AGENT_MARKERS

GUARDED = [
    "capture --name second --from cases.csv",
    "calibrate --corpus first",
    "repeat",
    "disarm --stage default",
    "spend --limit 5",
    "spend --no-limit",
    "member approve-bars",
    "member add eve",
    "member revoke bot",
    "member rotate olga",
]
FOR_MEMBERS = [
    "report",
    "report --list",
    "report --errors",
    "status",
    "spend",
    "member list",
    "certificate",
    "attempts audit",
    "gate work.txt",
    "calibrate cases.csv --verdicts verdicts.csv",
    "judge cases.csv",
    "pass-rate cases.csv --verdicts verdicts.csv",
]


def files():
    write("cases.csv", labelled(40))
    write("verdicts.csv", recorded(labelled(40)))
    Path("work.txt").write_text("good answer 1")


@pytest.fixture
def team():
    """Each member's environment."""
    tokens = {"olga": trueup.add_member("olga").token}
    with trueup.acting_as(tokens["olga"]):
        tokens["adam"] = trueup.add_member("adam", "admin").token
        tokens["mia"] = trueup.add_member("mia").token
        tokens["bot"] = trueup.add_member("bot", agent=True).token
        tokens["chief-bot"] = trueup.add_member("chief-bot", "owner", agent=True).token
        tokens["gone"] = trueup.add_member("gone", "admin").token
        trueup.revoke_member("gone")
    return {name: {"TRUEUP_TOKEN": token} for name, token in tokens.items()}


@pytest.fixture
def armed():
    arm()
    files()


def test_only_an_owner_or_admin_who_is_a_person_can_change_authority(armed, team, cli):
    refused = {
        "only an owner": team["mia"],
        "is an agent's": team["bot"],
        "only a person": team["chief-bot"],
        "was revoked": team["gone"],
        "belongs to no member": {"TRUEUP_TOKEN": "tu_0123"},
        "must sign in": {},
    }
    before = everything_recorded()
    for command in GUARDED:
        for why, environment in refused.items():
            ran = cli(*command.split(), env=environment)
            assert (ran.code, ran.out, why in ran.err) == (2, "", True), (command, ran.err)
    assert everything_recorded() == before and not calls()
    for command in GUARDED[:-1]:
        assert cli(*command.split(), env=team["adam"]).code != 2, command


def test_viewing_and_submitting_need_a_member_of_any_kind(armed, team, cli):
    for command in FOR_MEMBERS:
        for environment in ({}, team["gone"], {"TRUEUP_TOKEN": "tu_0123"}):
            ran = cli(*command.split(), env=environment)
            assert (ran.code, ran.out, "TRUEUP_TOKEN" in ran.err or "revoked" in ran.err) == (2, "", True), command
    assert not calls()
    for command in FOR_MEMBERS:
        assert cli(*command.split(), env=team["bot"]).code != 2, command


def test_anyone_may_watch_but_not_with_a_bad_token(armed, team, cli):
    assert [cli("watch", "--sample", 3, env=env).code for env in ({}, team["bot"], team["gone"])] == [0, 0, 2]
    with trueup.acting_as(None), pytest.raises(trueup.NotSignedInError):
        trueup.watch()


def test_an_agent_cannot_answer_an_audit(cli):
    arm("[audit]\npasses = 1\n")
    attempt = trueup.gate("good answer 1").attempt
    with trueup.acting_as(trueup.add_member("olga").token):
        agent, person = trueup.add_member("bot", agent=True).token, trueup.add_member("mia").token
    with trueup.acting_as(agent), pytest.raises(trueup.NotAllowedError):
        trueup.audit(attempt, "accepted")
    with trueup.acting_as(person):
        assert trueup.audit(attempt, "accepted").settled == 1


def test_without_members_a_coding_agent_is_refused_what_arms(armed, cli):
    for command in GUARDED[:-2]:
        ran = cli(*command.split(), env={"CLAUDECODE": "1"})
        assert (ran.code, "CLAUDECODE is set" in ran.err) == (2, True), command
    for command in ("status", "spend", "gate work.txt", "watch --sample 3"):
        assert cli(*command.split(), env={"CLAUDECODE": "1"}).code == 0, command


def test_every_marker_counts_unless_it_is_switched_off(cli):
    assert {cli("spend", "--limit", 1, env={marker: "1"}).code for marker in AGENT_MARKERS} == {2}
    assert not Path(".trueup").exists()
    assert {cli("spend", "--limit", 1, env={"CLAUDECODE": value}).code for value in ("", "0", "false")} == {0}


def test_threads_act_for_different_members(team, monkeypatch):
    monkeypatch.setenv("TRUEUP_TOKEN", team["olga"]["TRUEUP_TOKEN"])

    def outcome(name):
        with trueup.acting_as(team[name]["TRUEUP_TOKEN"] if name else None):
            try:
                return trueup.set_monthly_limit(5).limit.usd
            except trueup.AccessError as error:
                return type(error)

    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(outcome, ["adam", "mia", None, "gone"] * 3))
    assert outcomes == [5, trueup.NotAllowedError, trueup.NotSignedInError, trueup.NotSignedInError] * 3


def test_tokens_are_stored_hashed_and_never_listed(team, cli):
    stored = "".join(everything_recorded()) + cli("member", "list", "--json", env=team["mia"]).out
    assert "chief-bot" in stored
    assert not any(environment["TRUEUP_TOKEN"][3:] in stored for environment in team.values())


def test_only_an_owner_manages_owners_and_admins(team, cli):
    for command in ("add eve --role owner", "add eve --role admin", "revoke olga", "rotate olga"):
        assert "only an owner may" in cli("member", *command.split(), env=team["adam"]).err
    assert cli("member", "revoke", "ADAM ", env=team["olga"]).code == 0
    assert cli("spend", env=team["adam"]).code == 2


def test_a_workspace_always_has_an_owner_who_is_a_person(cli):
    assert cli("member", "add", "bot", "--agent").code == cli("member", "add", "mia", "--role", "admin").code == 2
    olga = {"TRUEUP_TOKEN": cli("member", "add", "olga", "--json").json["token"]}
    cli("member", "add", "bot", "--role", "owner", "--agent", env=olga)
    assert "last owner" in cli("member", "revoke", "olga", env=olga).err


def test_a_person_can_replace_their_own_token(team, cli):
    new = cli("member", "rotate", "mia", "--json", env=team["mia"]).json["token"]
    assert [cli("spend", env=env).code for env in (team["mia"], {"TRUEUP_TOKEN": f" {new}\n"})] == [2, 0]
    assert cli("member", "rotate", "bot", env=team["bot"]).code == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "MIA"], "a member already"),
        (["add", " "], "printable"),
        (["add", "a\nb"], "printable"),
        (["add", "eve", "--role", "boss"], "no role 'boss'"),
        (["revoke", "mai"], "no member called 'mai'"),
    ],
)
def test_bad_names_and_roles(team, cli, arguments, cause):
    assert cause in cli("member", *arguments, env=team["olga"]).err


@pytest.mark.parametrize(
    ("before", "edit", "named"),
    [
        ("", "[bars]\nkappa = {target = 0.6, floor = 0.1}", "kappa goes from 0.6 (floor 0.4) to 0.6 (floor 0.1)"),
        ("", "[bars]\nlength_bias = 0.9", "length_bias goes from 0.15 to 0.9"),
        ("", "[waive]\nself_preference = 'trust me'", "self_preference is waived (trust me)"),
        ("", "[audit]\npasses = 0.001", "the audit of passes goes from 0.05 to 0.001"),
        ("[stages.Pay]\ncritical = true", "", "stage Pay is no longer critical"),
    ],
)
def test_a_looser_settings_file_arms_nothing_until_a_person_approves_it(before, edit, named, monkeypatch):
    start_project(before)
    monkeypatch.setenv("TRUEUP_TOKEN", trueup.add_member("olga").token)
    trueup.capture("first", cases=labelled(10))
    Path("trueup.toml").write_text(SETTINGS + edit)
    for step in (trueup.score_corpus, trueup.repeat):
        with pytest.raises(trueup.NotAllowedError) as refusal:
            step()
        assert named in str(refusal.value)
    assert trueup.approve_bars().loosened == [named]
    assert trueup.score_corpus().spend.calls == 10


def test_stricter_bars_need_no_approval_and_then_hold(team, monkeypatch):
    start_project("[bars]\nkappa = 0.8\nfalse_fail = 0.05")
    monkeypatch.setenv("TRUEUP_TOKEN", team["adam"]["TRUEUP_TOKEN"])
    trueup.capture("first", cases=labelled(10))
    assert trueup.score_corpus().spend.calls == 10
    start_project()
    with pytest.raises(trueup.NotAllowedError, match=r"kappa goes from 0\.8"):
        trueup.repeat()


def test_undoing_an_approved_stricter_bar_in_the_file_does_not_arm_again():
    arm()
    start_project("[stages.default]\ncritical = true")
    trueup.approve_bars()
    start_project()
    assert not trueup.status().pairs[0].armed
    trueup.approve_bars()
    assert trueup.status().pairs[0].armed
