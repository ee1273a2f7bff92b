"""Azure, Bedrock and Vertex through the SDKs' own clients. Every credential here is explicit and made up."""

import pytest
from support.asking import REQUEST, opened, send_each
from support.corpora import labelled
from support.scripted_server import PASSING, Answer, Fault, ScriptedServer

import trueup
from trueup.backends.base import FatalError, TransientError
from trueup.domain.errors import InputError

AZURE, BEDROCK = "azure:gpt-4o", "bedrock:global.anthropic.claude-sonnet-4-5-20250929-v1:0"
VERTEX, GEMINI = "vertex:claude-sonnet-4-5@20250929", "vertex:gemini-2.5-flash"
KEY = "made-up-credential"


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ScriptedServer() as server:
        environment = {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": str(tmp_path / "none"),
            "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
            "AWS_REGION": "us-east-1",
            "AWS_BEARER_TOKEN_BEDROCK": KEY,
            "ANTHROPIC_BEDROCK_BASE_URL": server.anthropic_url,
            "AZURE_OPENAI_ENDPOINT": f"{server.anthropic_url}/",
            "AZURE_OPENAI_API_KEY": KEY,
            "NO_GCE_CHECK": "true",
            "CLOUD_ML_REGION": "us-east5",
            "GOOGLE_CLOUD_PROJECT": "acme-evals",
            "CLOUDSDK_AUTH_ACCESS_TOKEN": KEY,
            "ANTHROPIC_VERTEX_BASE_URL": server.openai_url,
        }
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield server


def sent(server, spec, **settings):
    (reply,) = send_each(opened(spec, **settings), REQUEST)
    assert (reply.text, reply.finish) == (PASSING, "stop")
    return server.requests[-1]


@pytest.mark.parametrize(
    ("spec", "path"),
    [
        (AZURE, "/openai/deployments/gpt-4o/chat/completions"),
        (BEDROCK, "/model/global.anthropic.claude-sonnet-4-5-20250929-v1:0/invoke"),
        (
            VERTEX,
            "/v1/projects/acme-evals/locations/us-east5/publishers/anthropic/models/claude-sonnet-4-5@20250929:rawPredict",
        ),
        (GEMINI, "/v1/projects/acme-evals/locations/us-east5/endpoints/openapi/chat/completions"),
    ],
)
def test_a_run_reaches_the_clouds_own_path_with_its_credential(server, spec, path):
    assert trueup.judge(labelled(3), {"text": "Is it good?"}, spec).counts == {"pass": 3}
    request = server.requests[-1]
    assert request.path == path
    assert (
        request.headers.get("api-key") == KEY if spec == AZURE else request.headers["authorization"] == f"Bearer {KEY}"
    )
    assert "response_format" in request.body or "output_config" in request.body


@pytest.mark.parametrize("ending", ["", "/openai/v1/", "/openai/deployments/other/chat/completions"])
def test_azure_takes_the_address_as_the_portal_shows_it(server, monkeypatch, ending):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", f"{server.anthropic_url}{ending}?api-version=2026-01-01")
    request = sent(server, AZURE)
    assert (request.path, request.query) == (
        "/openai/deployments/gpt-4o/chat/completions",
        {"api-version": "2026-01-01"},
    )


def test_azure_takes_an_entra_token(server, monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_API_KEY")
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", "made-up-token")
    headers = sent(server, AZURE).headers
    assert headers["authorization"] == "Bearer made-up-token" and "api-key" not in headers


def test_bedrock_signs_with_access_keys_and_hides_them_in_errors(server, monkeypatch):
    monkeypatch.delenv("AWS_BEARER_TOKEN_BEDROCK")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "MADEUPKEYID")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "made-up-session")
    signature = sent(server, BEDROCK).headers["authorization"]
    assert "AWS4-HMAC-SHA256 Credential=MADEUPKEYID/" in signature and "/us-east-1/bedrock/" in signature
    server.script = lambda number, body: Fault(403, {"message": "Bad signature for token made-up-session"})
    with pytest.raises(FatalError, match=r"for token \[hidden\]\nCheck your AWS credentials"):
        sent(server, BEDROCK)


def test_a_failure_to_sign_in_is_one_message(server, monkeypatch):
    monkeypatch.delenv("AWS_BEARER_TOKEN_BEDROCK")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "MADEUPKEYID")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")
    monkeypatch.setattr("boto3.Session.get_credentials", lambda session: None)
    with pytest.raises(FatalError, match=r"cannot sign in: .*AWS credentials"):
        sent(server, BEDROCK)
    assert not server.requests


@pytest.mark.parametrize("spec", [AZURE, BEDROCK, VERTEX, GEMINI])
def test_an_address_in_a_project_file_gets_no_credential(server, spec):
    with ScriptedServer() as other:
        assert KEY not in str(sent(other, spec, base_url=other.openai_url).headers)


@pytest.mark.parametrize(("spec", "version"), [(BEDROCK, "bedrock-2023-05-31"), (VERTEX, "vertex-2023-10-16")])
def test_a_temperature_selects_the_version_that_takes_one(server, spec, version):
    assert sent(server, spec).body["anthropic_version"] != version
    assert sent(server, spec, temperature=0).body["anthropic_version"] == version


@pytest.mark.parametrize("spec", [AZURE, BEDROCK, VERTEX, GEMINI])
def test_faults_mean_what_they_do_elsewhere(server, spec):
    for fault in (Fault(429, {"message": "Too many requests"}), Fault(drop=True)):
        server.script = lambda number, body, fault=fault: fault
        with pytest.raises(TransientError):
            sent(server, spec)
    server.script = lambda number, body: Fault(400, {"message": "Input is too long for requested model."})
    assert send_each(opened(spec), REQUEST)[0].finish == "too_long"


def test_prices_are_the_clouds_own(server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_BEDROCK_BASE_URL")
    body = {"content": [], "model": "claude-sonnet-4-5-20250929", "usage": {"input_tokens": 1000, "output_tokens": 100}}
    backends = [opened(BEDROCK), opened(BEDROCK.replace("global", "us"))]  # Never started, so nothing is sent.
    assert [its.reply(REQUEST, its.outcome(body)).usd for its in backends] == pytest.approx([0.0045, 0.00495])


def test_an_azure_deployment_is_priced_by_the_model_that_answers(server):
    server.script = lambda number, body: Answer(model="gpt-4o-2024-08-06", input_tokens=1000, output_tokens=100)
    assert send_each(opened("azure:grader"), REQUEST)[0].usd == pytest.approx(0.0035)


@pytest.mark.parametrize(
    ("spec", "variable", "value", "complaint"),
    [
        (AZURE, "AZURE_OPENAI_ENDPOINT", "", "AZURE_OPENAI_ENDPOINT is not set"),
        (BEDROCK, "AWS_REGION", "", "AWS_REGION is not set"),
        (BEDROCK, "AWS_REGION", "US East (Ohio)", "not the id of a region"),
        (VERTEX, "GOOGLE_CLOUD_PROJECT", "", "GOOGLE_CLOUD_PROJECT is not set"),
        ("bedrock:amazon.nova-pro-v1:0", "AWS_REGION", "us-east-1", "takes a Claude model"),
    ],
)
def test_what_is_missing_is_named(server, monkeypatch, spec, variable, value, complaint):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=complaint):
        sent(server, spec)
