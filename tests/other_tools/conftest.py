import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def exports(workdir):
    """The working folder holds every export, and `labels.csv` with the right answers to the quiz."""
    shutil.copytree(Path(__file__).parent / "exports", workdir, dirs_exist_ok=True)
    (workdir / "labels.csv").write_text("id,label\nq1,pass\nq2,pass\nq3,fail\nq4,pass\nq5,pass\nq6,fail\n")
