"""Where an HTTP judge is reached, with which credentials, and how those are kept out of every text."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from trueup.domain.errors import InputError
from trueup.domain.settings import JudgeSettings

_CREDENTIAL_NAME = re.compile(r"key|token|secret|sig|auth|code|pass|credential", re.IGNORECASE)
# Providers echo a wrong key with its middle starred out.
_MASKED_KEY = re.compile(r"[\w-]{0,40}\*{4,}[\w-]*")
_HIDDEN = "[hidden]"
# Below this length a key is a stand-in such as "x" or "ollama", which a sound reply may hold by chance.
_SHORTEST_REAL_KEY = 8


@dataclass(frozen=True)
class Provider:
    name: str
    url: str
    url_variable: str
    key_variables: tuple[str, ...]
    hosts: str | None = None
    """A pattern for the provider's own hosts, where they are not just those under `url`."""
    login: str | None = None
    """What the SDK signs in with when there is no key."""


class Endpoint:
    def __init__(self, provider: Provider, judge: JudgeSettings) -> None:
        ambient = os.environ.get(provider.url_variable, "").strip() or provider.url
        self.setting = "base_url" if judge.base_url else provider.url_variable
        parts = _split((judge.base_url or ambient).strip(), self.setting, provider.url)
        self.host = parts.hostname or ""
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path.rstrip('/')}"
        """Without credentials or query, and so safe to show."""
        hosts = provider.hosts or rf"(.+\.)?{re.escape(urlsplit(provider.url).hostname or '')}"
        self.official = bool(re.fullmatch(hosts, self.host))
        self.query = dict(parse_qsl(parts.query))
        self.public_query = {k: v for k, v in self.query.items() if not _CREDENTIAL_NAME.search(k)}
        self.headers: dict[str, str] = {}
        self._secrets = [value for name, value in self.query.items() if name not in self.public_query]
        if parts.username or parts.password:
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
            basic = b64encode(f"{user}:{password}".encode()).decode()
            self.headers["Authorization"] = f"Basic {basic}"
            self._secrets += [basic, password or user]

        self._key_required = (self.official and not provider.login) or bool(judge.api_key_env)
        self._key_variables: tuple[str, ...] = ()
        self.trusted = self.official or f"{self.url}/".startswith(f"{ambient.rstrip('/')}/") or not judge.base_url
        """A server named only in a project's file is not, and must be handed nothing of the user's own."""
        self.login: str | None = None
        """The provider's `login`, if this server may be shown it."""
        if judge.api_key_env:
            self._key_variables = (judge.api_key_env,)
        elif self.trusted:
            self._key_variables, self.login = provider.key_variables, provider.login
        self.key_source: str | None = None

    def read_key(self) -> str | None:
        """None when the server is to be asked without one."""
        for variable in self._key_variables:
            if key := os.environ.get(variable, "").strip():
                if not re.fullmatch(r"[!-~]+", key):
                    raise InputError(f"{_named(variable)} holds a space or a character that no key has")
                self.key_source = variable
                self._secrets.append(key)
                return key
        if self._key_required:
            raise InputError(f"{_named(self._key_variables[0])} is not set: put your key for {self.url} in it")
        return None

    def hide(self, credentials: Iterable[str | None]) -> None:
        self._secrets += filter(None, credentials)

    @property
    def key_advice(self) -> str:
        if self.key_source:
            return f"Check the key in {_named(self.key_source)} and what it is allowed to use."
        if self.login:
            return f"Check {self.login} and what they are allowed to use, or set {self._key_variables[0]}."
        if self._key_variables:
            return f"No key was sent: set {self._key_variables[0]}."
        return "No key was sent: name the variable that holds it in the judge's api_key_env."

    def reply_without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL_KEY:
                text = text.replace(secret, _HIDDEN).replace(quote(secret, safe=""), _HIDDEN)
        return text

    def error_without_secrets(self, text: str) -> str:
        """Stricter than for a reply, since no verdict can be spoiled."""
        text = self.reply_without_secrets(text)
        for secret in filter(None, self._secrets):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _HIDDEN, text)
        return _MASKED_KEY.sub(_HIDDEN, text)


def _split(url: str, setting: str, example: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or re.search(r"[\x00-\x20]", url):
        # The value is not shown: it may hold a password.
        raise InputError(f"{setting} is not a web address: write it like {example}")
    return parts


def _named(variable: str) -> str:
    """People paste the key itself into `api_key_env`, so only what looks like a variable is shown."""
    if re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", variable):
        return variable
    return "the environment variable that api_key_env names"
