"""`azure:DEPLOYMENT`: Azure OpenAI."""

import os
from typing import Any
from urllib.parse import quote

from trueup.backends.base import BackendOptions
from trueup.backends.hosted.endpoint import Provider
from trueup.backends.hosted.openai import OpenAIChat
from trueup.domain.errors import InputError

_ADDRESS, _ENTRA_TOKEN = "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_AD_TOKEN"
# It has structured output and takes `reasoning_effort`.
_API_VERSION = "2025-04-01-preview"


class Azure(OpenAIChat):
    provider = Provider(
        "azure",
        "https://RESOURCE.openai.azure.com",
        _ADDRESS,
        ("AZURE_OPENAI_API_KEY", _ENTRA_TOKEN),
        hosts=r"[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)",
    )

    def __init__(self, setup: BackendOptions) -> None:
        if not (setup.judge.base_url or os.environ.get(_ADDRESS, "").strip()):
            raise InputError(f"{_ADDRESS} is not set: put your resource's address in it, like {self.provider.url}")
        super().__init__(setup.judge)

    def make_client(self, **options: Any) -> Any:
        from openai import AsyncAzureOpenAI

        # The portal shows the address bare, with /openai/v1, or with a whole deployment's path.
        resource = f"{options.pop('base_url')}/".rsplit("/openai/", 1)[0].rstrip("/")
        credential = "azure_ad_token" if self.endpoint.key_source == _ENTRA_TOKEN else "api_key"
        options[credential] = options.pop("api_key")
        return AsyncAzureOpenAI(
            base_url=f"{resource}/openai/deployments/{quote(self.model, safe='')}",
            api_version=self.endpoint.query.get("api-version") or os.environ.get("OPENAI_API_VERSION") or _API_VERSION,
            **options,
        )

    def batches(self) -> None:
        return None


open_backend = Azure
