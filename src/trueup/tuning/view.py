"""What the user is told when a hardening loop waits for their edit."""

from trueup.render.blocks import Document, Heading, Verbatim, Words
from trueup.tuning.report import Diagnosis


def pause(diagnosis: Diagnosis, path: str, without_edit: str) -> Document:
    evidence = ["\n".join(f"{name}: {text}" for name, text in example.items()) for example in diagnosis.evidence]
    return [
        Heading("Your edit is next", Words("PAUSED", "unsure")),
        Words(f"Most costly miss: {diagnosis.miss}"),
        Words(f"It belongs to: {diagnosis.item}"),
        Verbatim("\n\n".join(evidence)),
        Words(f"Make one change to {path}, then run the same command. Adding --no-edit {without_edit}."),
    ]
