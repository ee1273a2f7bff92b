"""`vertex:MODEL`: Google's Vertex AI, through Anthropic's SDK for Claude and OpenAI's for the other models."""

from typing import Any

from trueup.backends.base import Backend, BackendOptions
from trueup.backends.hosted.cloud import CloudClaude, named_place, require_extra, signing_in
from trueup.backends.hosted.endpoint import Provider
from trueup.backends.hosted.faults import Fault
from trueup.backends.hosted.openai import OpenAIChat
from trueup.domain.errors import InputError
from trueup.domain.exchange import Request
from trueup.domain.settings import JudgeSettings


class VertexClaude(CloudClaude):
    version_with_temperature = "vertex-2023-10-16"

    def __init__(self, judge: JudgeSettings) -> None:
        self.provider = _provider()
        super().__init__(judge)

    def make_client(self, **options: Any) -> Any:
        from anthropic import AsyncAnthropicVertex

        token = _token(options)
        place: dict[str, Any] = {"region": _region(), "project_id": _project()}
        return AsyncAnthropicVertex(access_token=token, open_telemetry=False, **place, **options)


class VertexChat(OpenAIChat):
    def __init__(self, judge: JudgeSettings) -> None:
        self.provider = _provider()
        super().__init__(judge)

    def make_client(self, **options: Any) -> Any:
        from openai import AsyncOpenAI
        from openai.providers import vertex

        token = _token(options)
        address = f"{options.pop('base_url')}/projects/{_project()}/locations/{_region()}/endpoints/openapi"
        provider = vertex(base_url=address, token_provider=(lambda: token) if token else None)
        return AsyncOpenAI(provider=provider, **options)

    def body(self, request: Request) -> dict[str, Any]:
        return super().body(request) | {"model": self.model if "/" in self.model else f"google/{self.model}"}

    async def post(self, content: bytes) -> bytes | Fault:
        with signing_in(self.endpoint):
            return await super().post(content)

    def batches(self) -> None:
        return None


def _provider() -> Provider:
    region = _region()
    wide = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
    return Provider(
        "vertex",
        f"https://{wide.get(region, f'{region}-aiplatform')}.googleapis.com/v1",
        "ANTHROPIC_VERTEX_BASE_URL",
        ("CLOUDSDK_AUTH_ACCESS_TOKEN",),
        hosts=r"([a-z0-9-]+-)?aiplatform(\.\w+\.rep)?\.googleapis\.com",
        login="your Google application default credentials",
    )


def _region() -> str:
    return named_place("CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION") or "global"


def _project() -> str:
    if project := named_place("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"):
        return project
    raise InputError("GOOGLE_CLOUD_PROJECT is not set: put the id of your Vertex project in it")


def _token(options: dict[str, Any]) -> str | None:
    token: str | None = options.pop("api_key")
    if token is None:
        require_extra("vertex", "google.auth.transport.requests")
    return token


def open_backend(setup: BackendOptions) -> Backend:
    return VertexClaude(setup.judge) if "claude" in setup.judge.target.lower() else VertexChat(setup.judge)
