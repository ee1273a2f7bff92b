import json

from support import faulty
from support.ledger import sql


def test_several_commands_share_one_ledger(cli, ready_for):
    names = ["repeat", "repeat", "compare", "probe"]
    repeat = ready_for("repeat")
    [(before,)] = sql("SELECT count(*) FROM replies")
    commands = [faulty.COMMANDS[name] for name in names] + [["attempts", "import", "cases.csv"]] * 2
    children = [faulty.start([*command, "--json"]) for command in commands]
    first, retry, compared, probed, *imports = [json.loads(child.communicate(timeout=180)[0]) for child in children]

    assert (first["run"], first["state"], retry["state"]) == (retry["run"], "pass", "pass")
    assert sorted(report["spend"]["calls"] for report in (first, retry)) == [0, repeat.calls]
    assert (compared["direction"], probed["stopped"]) == ("no_detectable_difference", None)
    assert sorted(report["added"] for report in imports) == [0, 100]
    paid = sum(report["spend"]["calls"] for report in (first, retry, compared, probed))
    assert faulty.calls() == paid == sql("SELECT count(*) FROM replies")[0][0] - before
    [pair] = cli("status", "--json").json["pairs"]
    assert [change["event"] for change in pair["history"]] == ["armed"]
