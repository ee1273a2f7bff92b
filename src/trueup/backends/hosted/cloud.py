"""What Bedrock and Vertex share: a region, and an SDK that can sign in by itself."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, ClassVar

from trueup.backends.base import FatalError
from trueup.backends.hosted.anthropic import AnthropicMessages
from trueup.backends.hosted.endpoint import Endpoint
from trueup.backends.process import without_secrets
from trueup.domain.errors import InputError, shown
from trueup.domain.exchange import Request


class CloudClaude(AnthropicMessages):
    version_with_temperature: ClassVar[str]
    """The clouds take the API's version in the body."""

    def body(self, request: Request) -> dict[str, Any]:
        older = {} if self.judge.temperature is None else {"anthropic_version": self.version_with_temperature}
        return super().body(request) | older

    async def post(self, content: bytes) -> bytes:
        with signing_in(self.endpoint):
            # These clients move the model from the body into the address, so they need it unencoded.
            answer: bytes = await self.client.post(self.path, cast_to=bytes, body=json.loads(content))
        return answer

    def batches(self) -> None:
        return None


@contextmanager
def signing_in(endpoint: Endpoint) -> Iterator[None]:
    """The SDKs let through whatever the cloud's own library raises about credentials."""
    try:
        yield
    except Exception as error:
        on_the_wire = hasattr(error, "request") or type(error).__module__.startswith("aiohttp")
        if on_the_wire or endpoint.key_source or not endpoint.login:
            raise
        raise FatalError(f"cannot sign in: {without_secrets(str(error))}\n{endpoint.key_advice}") from None


def named_place(*variables: str) -> str | None:
    """A region or a project. It becomes part of an address, so it is held to the letters of one."""
    for variable in variables:
        if value := os.environ.get(variable, "").strip():
            if not re.fullmatch(r"([a-z0-9.-]+:)?[a-z0-9-]+", value) or (":" in value and "PROJECT" not in variable):
                raise InputError(f"{variable} is {shown(value)}, which is not the id of a region or a project")
            return value
    return None


def require_extra(extra: str, module: str) -> None:
    try:
        import_module(module)
    except ImportError:
        raise InputError(f"signing in to {extra} needs more packages: pip install 'trueup[{extra}]'") from None
