import pytest

from trueup import InputError
from trueup.ledger import runs
from trueup.ledger.database import Ledger


def test_a_run_is_found_by_the_start_of_its_id_under_any_collation(workdir):
    ledger = Ledger(workdir)
    run = runs.start(ledger, "calibration", "asked", None, fresh=False)
    with ledger.writing() as connection:
        if connection.dialect.name == "postgresql":  # Most servers sort by a language, with punctuation first.
            connection.exec_driver_sql('ALTER TABLE runs ALTER id TYPE text COLLATE "en-x-icu"')
    assert runs.find(ledger, run.id[:6]) == runs.find(ledger, run.id) == run
    with pytest.raises(InputError, match="there is no run"):
        runs.find(ledger, "%")
    ledger.close()
