"""From a judge's spec to its backend."""

from pkgutil import resolve_name

from trueup.backends.base import Backend, BackendOptions
from trueup.domain.errors import InputError, shown, suggestion
from trueup.domain.voting import FORMS

# What opens each is imported only when its provider is named.
_PROVIDERS = {
    "local": ("local.backend:open_backend", "local[:MODEL]", "a small model on this machine, with no key"),
    "openai": ("hosted.openai:open_backend", "openai:MODEL", "OpenAI, or a compatible server at OPENAI_BASE_URL"),
    "anthropic": ("hosted.anthropic:open_backend", "anthropic:MODEL", "Anthropic"),
    "azure": ("hosted.azure:open_backend", "azure:DEPLOYMENT", "Azure OpenAI, at AZURE_OPENAI_ENDPOINT"),
    "bedrock": ("hosted.bedrock:open_backend", "bedrock:MODEL", "Claude on Amazon Bedrock"),
    "vertex": ("hosted.vertex:open_backend", "vertex:MODEL", "Claude or Gemini on Google Vertex AI"),
    "claude-code": ("agents.claude:open_backend", "claude-code:MODEL", "Claude Code, with its own login"),
    "codex": ("agents.codex:open_backend", "codex:MODEL", "Codex, with its own login"),
    "opencode": ("agents.opencode:open_backend", "opencode:MODEL", "OpenCode, with its own login"),
    "cmd": ("user_code:CommandBackend", "cmd:COMMAND", "a program that reads a case as JSON and prints a reply"),
    "python": ("user_code:FunctionBackend", "python:MODULE:FUNCTION", "a function from a case to a reply"),
    "replay": ("replay:open_backend", "replay:FILE", "recorded verdicts, call by call"),
}


def choices() -> str:
    forms = [*((form, meaning) for _, form, meaning in _PROVIDERS.values()), *FORMS.values()]
    return "\n".join(f"  {form:<24}{meaning}" for form, meaning in forms)


def open_backend(setup: BackendOptions) -> Backend:
    judge = setup.judge
    if judge.provider not in _PROVIDERS:
        raise InputError(
            f"{shown(judge.spec)} is not a judge.{suggestion(judge.provider, _PROVIDERS)} "
            f"Name one from trueup.toml, or one of:\n{choices()}"
        )
    opener, form, _ = _PROVIDERS[judge.provider]
    if not judge.target and "[" not in form:
        raise InputError(f"the judge {judge.spec!r} is incomplete: write {form}")
    backend: Backend = resolve_name(f"trueup.backends.{opener}")(setup)
    backend.setup, backend.concurrency = setup, judge.concurrency or backend.concurrency
    return backend
