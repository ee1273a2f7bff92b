import re
import signal
import subprocess
import sys

import httpx2
import pytest
from support.armed_project import start_project
from support.corpora import labelled

import trueup
from trueup.web import auth as guard
from trueup.web.app import create_app
from trueup.web.auth import Sessions


def test_no_route_answers_a_stranger(stranger):
    documented = create_app(Sessions(), ()).openapi()["paths"]
    routes = [(method, path) for path, methods in documented.items() for method in methods]
    routes += [("get", path) for path in ("/", "/progress", "/runs", "/runs/1/cases", "/spend", "/api/openapi.json")]
    routes += [("post", path) for path in ("/capture", "/scoring", "/repeat", "/disarm")]
    assert {stranger.request(method, path).status_code for method, path in routes} == {401}
    # With no members, any token would otherwise stand for the owner.
    assert stranger.get("/api/status", headers={"authorization": "Bearer tu_made_up"}).status_code == 401
    assert stranger.post("/sign-in", data={"token": "tu_made_up"}).status_code == 401
    assert not stranger.cookies


def test_the_link_signs_in_once_and_only_until_there_are_members(server, stranger, team):
    link = server.link("/spend")
    assert stranger.get(link).headers["location"] == "/spend"
    assert stranger.get("/spend").status_code == 200
    assert httpx2.get(link, trust_env=False).status_code == 401
    team()
    assert stranger.get("/spend").status_code == 401


def test_a_session_does_not_borrow_the_servers_token_and_ends_with_its_own(server, stranger, team, monkeypatch):
    tokens = team()
    monkeypatch.setenv("TRUEUP_TOKEN", tokens["owner"])
    assert "code=" not in server.greeting()
    assert stranger.get("/api/status").status_code == 401
    answer = stranger.post("/sign-in", data={"token": tokens["member"], "next": "//elsewhere.invalid"})
    assert answer.headers["location"] == "/"
    assert "HttpOnly" in answer.headers["set-cookie"] and tokens["member"] not in answer.headers["set-cookie"]
    assert "member · member" in stranger.get("/spend").text
    trueup.revoke_member("member")
    assert stranger.get("/spend").status_code == 401


@pytest.mark.parametrize(
    ("headers", "has_token", "status"),
    [
        ({}, True, 303),
        ({}, False, 403),
        ({"host": "rebound.invalid"}, True, 400),
        ({"origin": "http://127.0.0.1:1"}, True, 403),
        ({"origin": "null"}, True, 403),
        ({"sec-fetch-site": "same-site", "sec-fetch-dest": "document"}, True, 403),
    ],
)
def test_a_form_counts_only_from_the_servers_own_page(visitor, headers, has_token, status):
    trueup.import_attempts(labelled(10))
    form = {"name": "one", "form_token": visitor.form_token if has_token else "é"}
    assert visitor.post("/capture", data=form, headers=headers).status_code == status
    assert (visitor.get("/api/corpora/one").status_code == 200) == (status == 303)


def test_another_site_may_link_to_a_page_but_not_load_it(visitor):
    for destination, status in (("document", 200), ("image", 403), ("iframe", 403)):
        headers = {"sec-fetch-site": "cross-site", "sec-fetch-dest": destination}
        assert visitor.get("/runs", headers=headers).status_code == status


def test_a_request_has_a_largest_size_however_it_is_sent(stranger, team, monkeypatch):
    start_project()
    monkeypatch.setattr(guard, "LARGEST_REQUEST", 1000)
    headers = {"authorization": f"Bearer {team()['agent']}", "content-type": "application/json"}
    body = b'{"output": "good answer 1 %s"}'
    assert stranger.post("/api/gate", content=body % (b"x" * 900), headers=headers).status_code == 200
    for content in (body % (b"x" * 1000), iter([body % (b"x" * 1000)])):
        assert stranger.post("/api/gate", content=content, headers=headers).status_code == 413
    assert stranger.post("/sign-in", data={"token": "x" * 5000}).status_code == 413


def test_the_command_prints_its_link_and_ends_at_an_interrupt(cli):
    command = [sys.executable, "-m", "trueup", "serve", "--port", "0", "--allow-host", "https://Judges.invalid:8443/"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)", process.stdout.readline())[1]
            link = process.stdout.readline().strip()
            assert httpx2.get(link, headers={"host": "judges.invalid"}, trust_env=False).status_code == 303
            taken = cli("serve", "--port", port)
            assert taken.code == 2 and "Choose another --port" in taken.err
        finally:
            process.send_signal(signal.SIGTERM)
        assert (process.wait(20), process.stderr.read()) == (0, "")
