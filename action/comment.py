"""Keeps one comment on the pull request for each use of the action."""

import hashlib
import itertools
import json
import os
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PAGE = 100


def call(method: str, path: str, body: object = None) -> Any:
    request = Request(
        f"{os.environ['GITHUB_API_URL']}/{path}",
        None if body is None else json.dumps(body).encode(),
        {"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
        method=method,
    )
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['INPUT_TOKEN']}")
    with urlopen(request, timeout=30) as response:
        return json.load(response)


def is_ours(author: dict[str, Any]) -> bool:
    """The job's token comments as a bot, and may not ask who it is. A personal token comments as its owner."""
    if author.get("type") == "Bot":
        return True
    try:
        return bool(author.get("login") == call("GET", "user")["login"])
    except HTTPError:
        return False


def earlier(comments: str, mark: str) -> int | None:
    """A person's comment that quotes the mark is not ours to overwrite."""
    for page in itertools.count(1):
        found = call("GET", f"{comments}?per_page={PAGE}&page={page}")
        for comment in found:
            if comment["body"].startswith(mark) and is_ours(comment["user"] or {}):
                return int(comment["id"])
        if len(found) < PAGE:
            break
    return None


def main() -> None:
    mark = f"<!-- trueup {hashlib.sha256(os.environ['SUBJECT'].encode()).hexdigest()[:16]} -->"
    body = {"body": f"{mark}\n\n{Path(os.environ['REPORT']).read_text(encoding='utf-8')}"}
    issues = f"repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    comments = f"{issues}/{os.environ['PULL_REQUEST']}/comments"
    try:
        if held := earlier(comments, mark):
            call("PATCH", f"{issues}/comments/{held}", body)
        else:
            call("POST", comments, body)
    except OSError as error:
        # A fork's token cannot comment, and that says nothing about the judge.
        print(f"::warning::trueup could not comment ({error}). The job needs `pull-requests: write`.")


if __name__ == "__main__":
    main()
