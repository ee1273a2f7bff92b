"""Work that is given as files, folders or a git range."""

import subprocess
from pathlib import Path

import pytest

import trueup
from trueup.read.work import read_work


def git(*arguments):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments], check=True, capture_output=True
    )


def work(*names):
    return read_work(names, [Path.cwd()], Path.cwd())


@pytest.fixture
def project(workdir, monkeypatch):
    (workdir / "private.txt").write_text("private")
    (workdir / "project/src/build").mkdir(parents=True)
    monkeypatch.chdir(workdir / "project")
    git("init")
    git("commit", "--allow-empty", "-m", "start")
    Path(".gitignore").write_text("build/\n")
    Path("src/a.py").write_bytes("\ufeffprint('é')\r\n".encode())
    Path("src/.env").write_text("KEY=private")
    Path("src/logo.png").write_bytes(b"\x89PNG\0\0")
    Path("src/build/out.js").write_text("private")
    Path("src/link.txt").symlink_to(workdir / "private.txt")


def test_a_folder_lists_what_it_skips(project):
    read = work("src")
    assert read.text == "==> src/a.py <==\nprint('é')\n"
    assert set(read.skipped) == {"src/.env", "src/logo.png", "src/build", "src/link.txt"}
    assert work("src/a.py").text == "print('é')\n"
    assert "private" in work("src/build").text


def test_a_git_range_is_its_diff_without_secrets(project):
    git("add", "-A")
    git("commit", "-m", "work")
    read = work("HEAD~1..HEAD")
    assert "print('é')" in read.text and "KEY" not in read.text
    assert set(read.skipped) == {"src/.env", "src/logo.png"}


def test_a_range_leaves_out_what_its_base_gained_meanwhile(project):
    git("branch", "base")
    git("add", "src/a.py")
    git("commit", "-m", "mine")
    git("tag", "mine")
    git("checkout", "base")
    git("add", ".gitignore")
    git("commit", "-m", "theirs")
    text = work("base..mine").text
    assert "print('é')" in text and ".gitignore" not in text


def test_ignored_files_are_not_sent_when_git_cannot_list_them(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(trueup.InputError, match="git cannot say which files to leave out"):
        work("src")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("../private.txt", "outside the project"),
        ("src/link.txt", "outside the project"),
        ("..", "outside the project"),
        ("src/.env", "secret"),
        (".git/config", "secret"),
        ("src/logo.png", "not UTF-8"),
        ("HEAD..HEAD", "no text"),
        ("main..nowhere", "git range"),
        ("--output=a..b", "no such file"),
        ("x" * 5000, "no such file"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_work_is_refused(project, name, message):
    with pytest.raises(trueup.InputError, match=message):
        work(name)


def test_a_files_column_is_frozen_by_content(team, cli):
    Path("data/one").mkdir(parents=True)
    Path("data/one/a.txt").write_text("BAD")
    Path("data/one/b.bin").write_bytes(b"\xff\xd8\xff\xe0")
    Path("two.txt").write_text("fine")
    rows = [{"id": "1", "files": "one", "label": "fail"}, {"id": "2", "files": ["two.txt"], "label": "pass"}]
    cases = team.write("data/cases.jsonl", rows)
    first = trueup.capture("files", cases=cases)
    assert "data/one/b.bin" in first.notes[0]
    Path("data/one/a.txt").write_text("mended")
    assert trueup.score_corpus(judge="python:judge.py:grade").results[0].figures["agreement"] == 1
    assert trueup.capture("files", cases=cases).corpus != first.corpus
    gated = cli("gate", "--stage", "review", "data/one", "--json").json
    assert gated["verdict"] == "pass" and list(gated["skipped"]) == ["data/one/b.bin"]
    Path("two.txt").unlink()
    assert "line 2: files: two.txt" in cli("calibrate", cases, "--judge", "python:judge.py:grade").err
