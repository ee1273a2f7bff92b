"""What a tool gave back. It is data, so whatever is not plainly text or an attachment is shown whole."""

from collections.abc import Mapping
from typing import Any

from trueup.domain.transcript import media
from trueup.domain.transcript.pieces import Fields, Piece, as_text, filled, first, joined, not_shown, type_of

TEXT_TYPES = ("text", "input_text", "output_text", "refusal")
_TEXT_KEYS = frozenset({"type", "text", "id", "index", "annotations", "citations", "cache_control", "_meta"})


def data(value: Any) -> Piece:
    """Show a value whole."""
    return Piece("" if value is None else as_text(value), attachments=media.kinds_in_data(value))


def output(value: Any) -> Piece:
    """Read a result that is either a list of content blocks or any JSON value."""
    if isinstance(value, list) and any(_block(item) for item in value):
        return lines(value)
    return _block(value) or data(value)


def lines(value: Any) -> Piece:
    """Read a result as OpenAI's and Anthropic's chats hold it, where each item of a list gets a line."""
    if isinstance(value, list):
        return joined(map(lines, value))
    return _block(value) or data(value)


def document(part: Fields) -> Piece | None:
    """Read a document or a search result that is plain text, under its title. Return None for any other part."""
    kind, source = type_of(part), part.get("source")
    if kind == "search_result" and isinstance(part.get("content"), list):
        return titled("search result", [part.get("title"), source], lines(part["content"]))
    if kind == "document" and isinstance(source, Mapping) and type_of(source) in ("text", "content"):
        body = first(source, "data", "content")
    elif kind == "text-plain" or (kind == "file" and part.get("source_type") == "text"):
        body = part.get("text")
    else:
        return None
    return None if body is None else titled("document", [part.get("title"), part.get("context")], lines(body))


def attachment(part: Fields, kind: str) -> Piece:
    """Show a file that is plain text, and mark the place of any other."""
    text = media.decoded_text(part)
    if text is not None:
        return titled("document", [], Piece(text))
    return not_shown(kind, None if type_of(part) in ("blob", "uri") else type_of(part))


def titled(noun: str, titles: list[Any], body: Piece) -> Piece:
    """Put a line that says what it is over a text."""
    title = ", ".join(as_text(title) for title in titles if title)
    return joined([Piece(f"[{noun}: {title}]" if title else f"[{noun}]"), body])


def server_output(value: Any) -> Piece:
    """Read the result of a tool that Anthropic ran, without the ciphertext that only its own models can read."""
    if type_of(value) == "web_fetch_result":
        return joined([data(value.get("url")), lines(value.get("content"))])
    if isinstance(value, list) and value:
        return joined(map(server_output, value))
    if isinstance(value, Mapping):
        value = {key: item for key, item in filled(value).items() if not key.startswith("encrypted_")}
    return output(value)


def _block(value: Any) -> Piece | None:
    if not isinstance(value, Mapping):
        return None
    if type_of(value) in TEXT_TYPES and isinstance(value.get("text"), str) and filled(value).keys() <= _TEXT_KEYS:
        return data(value["text"])
    plain = document(value)
    if plain is None and media.is_attachment(value):
        return attachment(value, media.kind_of_part(value) or "file")
    return plain
