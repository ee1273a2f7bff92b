"""From a judge's spec to its backend."""

from importlib import import_module

from trueup.backends.base import Backend, Setup
from trueup.domain.errors import InputError, shown, suggestion
from trueup.domain.voting import FORMS

# Each module has an `open_backend(setup)`, and is imported only when its provider is named.
_PROVIDERS = {
    "local": ("local", "local[:MODEL]", "a small model on this machine, with no key"),
    "openai": ("openai_chat", "openai:MODEL", "OpenAI, or a compatible server at OPENAI_BASE_URL"),
    "anthropic": ("anthropic_messages", "anthropic:MODEL", "Anthropic"),
    "azure": ("azure", "azure:DEPLOYMENT", "Azure OpenAI, at AZURE_OPENAI_ENDPOINT"),
    "bedrock": ("bedrock", "bedrock:MODEL", "Claude on Amazon Bedrock"),
    "vertex": ("vertex", "vertex:MODEL", "Claude or Gemini on Google Vertex AI"),
    "claude-code": ("agent_claude", "claude-code:MODEL", "Claude Code, with its own login"),
    "codex": ("agent_codex", "codex:MODEL", "Codex, with its own login"),
    "opencode": ("agent_opencode", "opencode:MODEL", "OpenCode, with its own login"),
    "cmd": ("command", "cmd:COMMAND", "a program that reads a case as JSON and prints a reply"),
    "python": ("function", "python:MODULE:FUNCTION", "a function from a case to a reply"),
    "replay": ("replay", "replay:FILE", "recorded verdicts, call by call"),
}


def choices() -> str:
    forms = [*((form, meaning) for _, form, meaning in _PROVIDERS.values()), *FORMS.values()]
    return "\n".join(f"  {form:<24}{meaning}" for form, meaning in forms)


def open_backend(setup: Setup) -> Backend:
    judge = setup.judge
    if judge.provider not in _PROVIDERS:
        raise InputError(
            f"{shown(judge.spec)} is not a judge.{suggestion(judge.provider, _PROVIDERS)} "
            f"Name one from trueup.toml, or one of:\n{choices()}"
        )
    module, form, _ = _PROVIDERS[judge.provider]
    if not judge.target and "[" not in form:
        raise InputError(f"the judge {judge.spec!r} is incomplete: write {form}")
    backend: Backend = import_module(f"trueup.backends.{module}").open_backend(setup)
    backend.setup, backend.concurrency = setup, judge.concurrency or backend.concurrency
    return backend
