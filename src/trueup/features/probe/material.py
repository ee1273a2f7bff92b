"""What a judge is shown of one case, which decides the flaws that it could see."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any

from trueup.domain import transcript
from trueup.domain.case import SHOWN, WORK, Case, as_text, structured
from trueup.domain.exchange import Request
from trueup.features.probe.mutant import Mutation, work_of
from trueup.judging.judge import Judge, Task
from trueup.judging.view import visible

_COMMON = frozenset(
    {"about", "also", "been", "does", "from", "have", "just", "please", "that", "their", "them", "then", "there"}
    | {"they", "this", "were", "what", "when", "which", "will", "with", "would", "your"}
)
_SUPPORTED_SHARE = 0.6
_WORD = re.compile(r"\w+")


def stems(text: str) -> set[str]:
    """Rough stems of the words that carry meaning."""
    words = {word for spaced in set(text.casefold().split()) for word in _WORD.findall(spaced)}
    return {word.rstrip("s")[:5] for word in words if word.isdigit() or (len(word) > 3 and word not in _COMMON)}


@dataclass(frozen=True, eq=False)
class Material:
    case: Case
    work: str
    parts: Mapping[str, str]
    """Everything besides the work that reaches the judge."""
    rubric: str = ""
    entries: Sequence[Any] = ()
    entry: int = 0
    """Of work that is a list of entries, the one that `work` stands for."""

    def within(self, change: Mutation) -> Mutation:
        """The change as one to the whole work."""
        if not self.entries:
            return change
        entries = list(self.entries)
        entries[self.entry] = entries[self.entry] | {"output": change.text}
        what = f"in entry {self.entry + 1}, {change.what}"
        return replace(change, text=json.dumps(entries, ensure_ascii=False), what=what)

    def breaks(self, change: Mutation) -> bool:
        """Spoiling JSON would be a second flaw, and a far plainer one."""
        return not isinstance(structured(self.work), str) and isinstance(structured(change.text), str)

    @cached_property
    def facts(self) -> str:
        """What the work can be held against. A question may be mistaken, but a tool's result is a fact."""
        told = [text for name, text in self.parts.items() if name != "input"]
        if "input" in self.parts and self.case.text("messages"):
            told += [t.text for t in transcript.turns(self.case.value("messages")) if t.role in ("system", "tool")]
        # An input far longer than the work is its source, as in a summary.
        if not told and len(self.parts.get("input", "")) > 3 * max(len(self.work), 100):
            return self.parts["input"]
        return "\n".join(told)

    @cached_property
    def evidence(self) -> str:
        return "\n".join(self.parts.values())

    @cached_property
    def work_stems(self) -> set[str]:
        return stems(self.work)

    def shows(self, words: str, flags: re.RegexFlag = re.IGNORECASE) -> bool:
        if (words, flags) not in self._shown:  # A long text asks for the same name again and again.
            self._shown[words, flags] = bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", self.evidence, flags))
        return self._shown[words, flags]

    def supports(self, sentence: str) -> bool:
        """Whether the sentence restates what the judge is shown, so that changing it makes a conflict."""
        own = stems(sentence)
        return len(own) > 1 and len(own & self._stems) >= _SUPPORTED_SHARE * len(own)

    @cached_property
    def _shown(self) -> dict[tuple[str, re.RegexFlag], bool]:
        return {}

    @cached_property
    def _stems(self) -> set[str]:
        return stems(self.facts)


def material_of(judge: Judge, task: Task) -> Material | None:
    """None where the work is not text, or does not reach the judge."""
    work = work_of(task.case)
    if not work or not work.strip():
        return None
    view = visible(task.case, task.rubric)
    entries, entry = structured(work), 0
    if isinstance(entries, list) and entries and all(isinstance(e, dict) and e.get("output") for e in entries):
        entry = Random(task.case.text("twin_of") or task.case.id).randrange(len(entries))
        view |= {name: value for name, value in entries[entry].items() if name in SHOWN and value}
        work = as_text(view["output"])
    else:
        entries = ()
    parts = {name: as_text(value) for name, value in view.items() if name not in WORK and as_text(value).strip()}
    if task.case.text("output") is None and task.rubric and task.rubric.conversation == "whole":
        parts["input"] = transcript.last_reply(transcript.turns(view["messages"]))[0]
    # A team's own prompt, or a small model's question, may leave parts out: the requests themselves tell.
    # Each column is swapped for a mark, since the work may well quote it.
    marks = {name: f"<{name} is shown>" for name in parts if task.case.text(name) and not entries}
    marked = replace(task, case=Case(task.case.id, {**task.case.fields, **marks}))
    sent = "\n".join(_case_part(call.request, task) for call in next(judge.plan(marked), ()))
    if sent and not (task.rubric and any(criterion.in_context for criterion in task.rubric.criteria)):
        if not _among(work, sent):
            return None
        parts = {name: text for name, text in parts.items() if _among(marks.get(name, text), sent)}
    return Material(task.case, work, parts, task.rubric.wording if task.rubric else "", entries, entry)


def _case_part(request: Request, task: Task) -> str:
    """A team's own prompt may place the case in any of its messages."""
    return request.as_one_text() if task.rubric and task.rubric.is_template else request.user


def _among(text: str, sent: str) -> bool:
    """Told by its longest stretch that no quoting or indenting would alter."""
    return max((stretch.strip() for stretch in re.split(r'["\\\x00-\x1f]', text)), key=len) in sent
