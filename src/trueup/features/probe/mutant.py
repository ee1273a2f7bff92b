"""A copy of a case that differs from it in one known way."""

import json
from dataclasses import dataclass

from trueup.domain.case import Case
from trueup.domain.errors import InputError
from trueup.domain.role import PLANTED
from trueup.domain.transcript import parsed, reply_text, with_reply_text


@dataclass(frozen=True, slots=True)
class Mutation:
    text: str
    """The whole work after the change."""
    what: str
    quote: str | None = None
    """The words of `text` that are now wrong, where the flaw is not an absence."""
    by: str = "rule"


@dataclass(frozen=True, slots=True, eq=False)
class Mutant:
    case: Case
    kind: str
    change: Mutation
    base: Case
    """What it is compared with: the untouched case or, for a dressed-up twin, the work that it dresses up."""

    @classmethod
    def of(cls, base: Case, kind: str, change: Mutation, flawed: bool) -> "Mutant":
        name, source = f"{base.id}~{kind}", base.text("twin_of") or base.id
        fields = {
            **base.fields,
            **_with_work(base, change.text),
            "id": name,
            "role": PLANTED,
            "group": base.text("group") or source,
            "twin_of": source,
            "planted": kind,
            "planted_by": change.by,
        }
        if flawed:
            issue = {"description": f"{kind}: {change.what}"} | ({"quote": change.quote} if change.quote else {})
            fields["known_issues"] = json.dumps([issue], ensure_ascii=False)
        return cls(Case(name, fields), kind, change, base)


def work_of(case: Case) -> str | None:
    """Return the output, or else the words of the conversation's last reply, if it has any."""
    if case.text("output") is not None or not case.text("messages"):
        return case.text("output")
    try:
        return reply_text(parsed(case.text("messages")))
    except InputError:  # It has no reply that we can tell.
        return None


def _with_work(case: Case, text: str) -> dict[str, str]:
    if case.text("output") is not None:
        return {"output": text}
    messages = with_reply_text(parsed(case.text("messages")), text)
    return {"messages": json.dumps(messages, ensure_ascii=False)}
