"""`bedrock:MODEL`: Claude on Amazon Bedrock."""

import os
import re
from typing import Any

from trueup.backends.base import BackendOptions
from trueup.backends.hosted.cloud import CloudClaude, named_place, require_extra
from trueup.backends.hosted.endpoint import Provider
from trueup.domain.errors import InputError, shown
from trueup.domain.exchange import Request

_HOSTS = r"bedrock-runtime(?:-fips)?\.([a-z0-9-]+)\.amazonaws\.com"
_KEYS = {
    "aws_access_key": "AWS_ACCESS_KEY_ID",
    "aws_secret_key": "AWS_SECRET_ACCESS_KEY",
    "aws_session_token": "AWS_SESSION_TOKEN",
}


class Bedrock(CloudClaude):
    version_with_temperature = "bedrock-2023-05-31"

    def __init__(self, setup: BackendOptions) -> None:
        judge = setup.judge
        if "claude" not in judge.target and not judge.target.startswith("arn:"):
            raise InputError(
                f"bedrock: takes a Claude model's id or a profile's ARN, not {shown(judge.target)}. "
                "Reach other models as openai:MODEL, at Bedrock's OpenAI-compatible address."
            )
        in_address = re.search(_HOSTS, judge.base_url or "")
        self._region = in_address[1] if in_address else named_place("AWS_REGION", "AWS_DEFAULT_REGION")
        if not self._region:
            raise InputError("AWS_REGION is not set: put your Bedrock region in it, such as us-east-1")
        self.provider = Provider(
            "bedrock",
            f"https://bedrock-runtime.{self._region}.amazonaws.com",
            "ANTHROPIC_BEDROCK_BASE_URL",
            ("AWS_BEARER_TOKEN_BEDROCK",),
            hosts=_HOSTS,
            login="your AWS credentials",
        )
        super().__init__(judge)

    def make_client(self, **options: Any) -> Any:
        from anthropic import AsyncAnthropicBedrock

        if options["api_key"] is None:
            require_extra("bedrock", "boto3")
            # Passed on by name, because the SDK keeps whichever it found first for as long as the process lives.
            keys = {option: os.environ.get(variable, "").strip() or None for option, variable in _KEYS.items()}
            self.endpoint.hide(keys.values())
            options |= keys
        return AsyncAnthropicBedrock(aws_region=self._region, open_telemetry=False, **options)

    def billed_model(self, answering: str | None) -> str | None:
        """A reply's model lacks the prefix, such as `global.`, on which the price depends."""
        return answering if self.most_usd(Request("")) is None else self.model


open_backend = Bedrock
