import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine
from support.corpora import labelled, recorded

import trueup
from trueup.ledger import schema
from trueup.ledger.database import Ledger
from trueup.ledger.migrating import migrate, revision_of


def test_the_migrations_build_the_schema_that_the_code_uses():
    with create_engine("sqlite://").begin() as connection:
        migrate(connection)
        assert revision_of(connection) == schema.REVISION
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


@pytest.mark.sqlite
def test_a_ledger_from_a_newer_version_is_refused(workdir):
    Ledger(workdir).close()
    with sqlite3.connect(".trueup/ledger.db") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(trueup.InputError, match="newer trueup"):
        Ledger(workdir)


def test_many_may_make_one_ledger_at_once(workdir):
    with ThreadPoolExecutor(8) as pool:
        ledgers = list(pool.map(Ledger, [workdir] * 8))
    for ledger in ledgers:
        with ledger.reading() as connection:
            assert revision_of(connection) == schema.REVISION


def test_trueup_db_names_the_ledger(monkeypatch):
    monkeypatch.setenv("TRUEUP_DB", "sqlite:///elsewhere.db")
    run = trueup.calibrate(labelled(), verdicts=recorded(labelled())).run
    assert (trueup.report().run, Path("elsewhere.db").exists(), Path(".trueup").exists()) == (run, True, False)


@pytest.mark.parametrize("url", ["nonsense", "nodriver://user:hunter2@127.0.0.1/x", "sqlite:///notes.txt"])
def test_a_bad_ledger_gets_one_message_without_its_password(cli, url):
    Path("notes.txt").write_text("These are my notes, and no database. " * 9)
    ran = cli("report", env={"TRUEUP_DB": url})
    assert (ran.code, ran.err.count("\n"), "hunter2" in ran.err) == (2, 1, False)
    assert Path("notes.txt").read_text().startswith("These")


def test_any_text_comes_back_as_it_was_saved():
    reply = "pass \0 \uffff0 \\x00 '; --"
    Path("mine.py").write_text(f"def judge(case): return {reply!r}")
    first, again = (trueup.judge([{"output": "x", "stage": reply}], judge="python:mine:judge") for _ in range(2))
    assert (again.spend.reused, again.verdicts[0]["reason"]) == (1, reply)
    assert trueup.report(first.run).verdicts == again.verdicts
