import re
import shlex
import subprocess
from pathlib import Path

import typer
import yaml

from trueup.cli.app import build_app

ROOT = Path(__file__).parents[2]


def test_the_skill_is_well_formed_and_its_commands_are_real():
    path = ROOT / "skills" / "trueup" / "SKILL.md"
    _, front, body = path.read_text().split("---\n", 2)
    about = yaml.safe_load(front)
    assert about.keys() <= {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
    assert (
        about["name"] == path.parent.name and len(about["description"]) <= 1024 and len(about["compatibility"]) <= 500
    )
    lines = re.findall(r"(?:^|`)trueup ([^`\n]+)", body, re.MULTILINE)
    assert len(lines) > 10
    app = typer.main.get_command(build_app())
    for line in lines:
        command, words = app, shlex.split(line)
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(line, words)


def test_the_hook_lints_the_projects_rubric(cli):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    Path("trueup.toml").write_text('rubric = "review.md"')
    Path("review.md").write_text("---\ncriteria: 1\n---\nPass it.")
    ran = cli(*hook["entry"].split()[1:])
    assert re.search(hook["files"], "review.md") and ran.code == 1 and "review.md:2" in ran.out


def test_bash_completes_commands_and_options():
    script = """
        eval "$(trueup --show-completion)"
        offer() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _trueup_completion trueup; echo "${COMPREPLY[@]}"; }
        offer trueup cal
        offer trueup calibrate --format ju
    """
    ran = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert ran.stdout.splitlines() == ["calibrate", "junit"], ran.stderr
