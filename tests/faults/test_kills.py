"""A command is killed in the midst of a random statement to the ledger, and then run again."""

import random
import signal

import pytest
from support import faulty
from support.ledger import sql


def saved():
    return sql("SELECT count(*) FROM replies")[0][0]


@pytest.mark.parametrize("name", faulty.COMMANDS)
def test_a_rerun_asks_only_for_what_was_not_saved(cli, ready_for, name):
    undisturbed = ready_for(name)
    before = saved()
    luck = random.Random(name)
    child = faulty.start(
        faulty.COMMANDS[name], after_calls=luck.randint(5, undisturbed.calls), die_at=luck.randint(1, 4)
    )
    child.communicate(timeout=120)
    assert child.returncode == -signal.SIGKILL
    paid, kept = faulty.calls(), saved() - before
    assert kept > 0 and paid - kept <= faulty.IN_FLIGHT
    assert not any(pair["armed"] for pair in cli("status", "--json").json["pairs"])

    ran = cli(*faulty.COMMANDS[name], "--json")
    undisturbed.check(ran)
    assert faulty.calls() - paid == ran.json["spend"]["calls"] == undisturbed.calls - kept


def test_a_kill_while_the_ledger_is_being_made_leaves_one_that_opens(cli, ready_for):
    undisturbed = ready_for("judge")
    child = faulty.start(faulty.COMMANDS["judge"], die_at=random.Random(0).randint(10, 25))
    child.communicate(timeout=120)
    assert (child.returncode, faulty.calls()) == (-signal.SIGKILL, 0)
    undisturbed.check(cli(*faulty.COMMANDS["judge"], "--json"))
