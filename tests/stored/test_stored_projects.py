"""What each released version stored opens whole in this one."""

import gzip
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

import trueup
from trueup.ledger.database import Ledger
from trueup.ledger.frames import load_corpus

pytestmark = pytest.mark.sqlite
VERSIONS = sorted(path.parent for path in Path(__file__).parent.glob("*/ledger.db.gz"))


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def as_stored(request, workdir):
    """The project is in the working folder. Gives an untouched copy of its ledger."""
    shutil.copytree(request.param, workdir, dirs_exist_ok=True)
    Path(".trueup").mkdir()
    for name in (".trueup/ledger.db", "untouched.db"):
        Path(name).write_bytes(gzip.decompress(Path("ledger.db.gz").read_bytes()))
    return sqlite3.connect("untouched.db")


def holds(new, old):
    """Later versions may add to a report, and take nothing from it."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_every_report_and_corpus_opens_whole(as_stored, workdir):
    runs = as_stored.execute("SELECT id, corpus, report FROM runs").fetchall()
    assert len(runs) >= 7
    for run, corpus, stored in runs:
        report = trueup.report(run)
        assert holds(report.to_dict(), json.loads(stored))
        assert run in trueup.format_report(report)
        assert corpus is None or load_corpus(Ledger(workdir), corpus).id == corpus


def test_replies_are_reused_and_spend_is_kept(as_stored):
    (paid,) = as_stored.execute("SELECT sum(usd) FROM replies").fetchone()
    assert trueup.spend().to_dict()["total"]["usd"] == pytest.approx(paid)
    again = trueup.judge("cases.jsonl", trials=2)
    assert (again.spend.calls, again.spend.reused) == (0, 200)


def test_the_arming_holds_by_ledger_and_by_certificate(as_stored):
    assert trueup.gate("It is 7.").sent_back
    shutil.rmtree(".trueup")
    assert trueup.verify_certificate().passed
    assert trueup.gate("It is 7.").sent_back


def test_anchors_re_derive(as_stored, cli):
    ran = cli("anchor", "verify", "--json")
    assert (ran.code, len(ran.json["anchors"])) == (0, 2)
