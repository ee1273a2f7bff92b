"""The manual's examples run as written, page by page, in an empty folder.

A block with `title="NAME"` is saved as that file. In a `console` block each `$ ` line runs, and must exit 0 unless
it ends in `# exits N`. A `python` block runs. Other blocks, such as `sh`, need a key or a download and are left.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from trueup.cli.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^(`{3,})(\w*)(?: title="([^"]+)")?\n(.*?)^\1$', re.MULTILINE | re.DOTALL)


def script_of(page):
    lines = []
    for _, language, title, body in BLOCK.findall(page.read_text()):
        if title:
            lines.append(f"mkdir -p {Path(title).parent}; printf %s {shlex.quote(body)} > {title}")
        elif language == "python":
            lines.append(f"{sys.executable} -c {shlex.quote(body)} || exit 1")
        elif language == "console":
            for command in re.findall(r"^\$ (.*)", body.replace("\\\n", " "), re.MULTILINE):
                code = re.search(r"# exits (\d)", command)
                complaint = shlex.quote(f"wrong exit code from: {command}")
                lines += [command, f"[ $? = {code[1] if code else 0} ] || {{ echo {complaint}; exit 1; }}"]
    return "\n".join(lines)


@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)], ids=lambda page: page.name)
def test_the_examples_run(page):
    ran = subprocess.run(["bash", "-c", script_of(page)], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert ran.returncode == 0, ran.stdout[-2000:] + ran.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text() == reference(), "run: make docs"


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
