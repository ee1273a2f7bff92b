"""Runs trueup once, and writes its report in each form that the job wants."""

import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import trueup
from trueup.domain.report import load_report
from trueup.render import LISTS_OF_CASES

EXIT_BAD_INPUT = 2


def run(text: str) -> tuple[int, str]:
    try:
        arguments = shlex.split(text.replace("\\\n", " "))
    except ValueError as error:
        print(f"trueup: args: {str(error).lower()}")
        return EXIT_BAD_INPUT, ""
    # The runner obeys log lines that start with `::`, and a judge may print anything.
    resume = secrets.token_hex(16)
    print(f"::stop-commands::{resume}", flush=True)
    command = [sys.executable, "-P", "-m", "trueup", *arguments, "--json"]
    ran = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=sys.stdout, encoding="utf-8")
    print(f"\n::{resume}::")
    return ran.returncode, ran.stdout


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def main() -> int:
    code, printed = run(os.environ["INPUT_ARGS"])
    # An earlier report must not be left standing on the pull request, or as JUnit, as if it were this run's.
    markdown = f"trueup gave no report (exit code {code}). The job's log says why.\n"
    if junit := os.environ.get("INPUT_JUNIT"):
        Path(junit).unlink(missing_ok=True)
    if printed.startswith("{"):
        report = load_report(printed)
        if report.kind in LISTS_OF_CASES:
            print("trueup: this command lists the text of cases, which the action does not publish")
            code = EXIT_BAD_INPUT
        else:
            markdown = trueup.format_report(report, "markdown")
            if junit:
                Path(junit).parent.mkdir(parents=True, exist_ok=True)
                Path(junit).write_text(trueup.format_report(report, "junit"), encoding="utf-8")
    path = Path(tempfile.mkdtemp(dir=os.environ["RUNNER_TEMP"]), "trueup.md")
    path.write_text(markdown, encoding="utf-8")
    append("GITHUB_STEP_SUMMARY", markdown)
    append("GITHUB_OUTPUT", f"exit-code={code}\nmarkdown={path}\n")
    print(f"trueup exited {code}. See the job's summary.")
    return code


if __name__ == "__main__":
    sys.exit(main())
