"""Which maker's family a model, harness or person belongs to, told from its name."""

import re
from collections.abc import Iterable
from functools import lru_cache

from trueup.domain.voting import named_in, rule_of

_FAMILIES = {
    "openai": r"gpt|chatgpt|openai|codex|davinci|o[1-9](?![0-9a-z])",
    "anthropic": r"claude|anthropic|opus|sonnet|haiku|fable",
    "google": r"gemini|gemma|palm|bison|flan|google",
    "meta": r"(code)?llama|meta(?![a-z])",
    "mistral": r"mi[sx]tral|codestral|ministral|magistral|devstral",
    "alibaba": r"qwen|qwq",
    "deepseek": r"deepseek",
    "xai": r"grok",
    "microsoft": r"phi(?![a-z])",
    "ibm": r"granite",
}
_PATTERNS = {family: re.compile(rf"(?<![a-z0-9])(?:{names})") for family, names in _FAMILIES.items()}
_PROVIDER = re.compile(r"^(openai|anthropic|azure|bedrock|vertex|opencode|local):(?=.)")


def family_of(name: str) -> str:
    """An unknown name is its own family, less any version: `acme-2` and `acme-3` are one."""
    if rule_of(name) and (members := named_in(name)):
        return joint_family(map(family_of, members))
    # A compatible server speaks one maker's protocol for any maker's model.
    model = _PROVIDER.sub("", name.strip().casefold())
    for part in (model.rpartition("/")[2], model):
        found = [(match.start(), family) for family, p in _PATTERNS.items() if (match := p.search(part))]
        if found:
            return min(found)[1]
    return re.sub(r"[-_ .]*v?\d.*", "", model) or model


def joint_family(families: Iterable[str]) -> str:
    """A panel belongs to the family of each of its members."""
    return " + ".join(sorted({part for family in families for part in families_in(family)}))


@lru_cache(maxsize=4096)
def families_in(family: str) -> frozenset[str]:
    return frozenset(family.split(" + "))
