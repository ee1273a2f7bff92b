"""Images, audio and files: what a chat may hold and text cannot show."""

import base64
import re
from collections.abc import Mapping
from typing import Any

from trueup.domain.transcript.literals import parsed
from trueup.domain.transcript.pieces import Fields, filled, first, type_of

_KIND_OF_TYPE = {
    **dict.fromkeys(("image", "image_url", "image_file", "input_image", "output_image"), "image"),
    **dict.fromkeys(("computer_screenshot", "image-data", "image-url", "image-file-id"), "image"),
    **dict.fromkeys(("audio", "audio_url", "input_audio", "output_audio"), "audio"),
    **dict.fromkeys(("video", "video_url", "input_video"), "video"),
    **dict.fromkeys(("file", "input_file", "document", "document_url", "container_upload", "text-plain"), "file"),
    **dict.fromkeys(("blob", "uri", "media", "file-data", "file-url", "file-id"), "file"),
}
_MIME = ("mime_type", "mimeType", "media_type", "mediaType", "contentType")
_GEMINI = ("inline_data", "inlineData", "file_data", "fileData")
_BEDROCK = {"image": "image", "audio": "audio", "video": "video", "document": "file"}
_PAYLOADS = frozenset(
    {"image", "image_url", "image_file", "audio", "audio_url", "input_audio", "video", "video_url", "document_url"}
    | {"base64", "file_id", "fileId", "file_data", "file_url"}
)
_PLAIN_PAYLOADS = frozenset({"url", "uri", "data", "content", "file_uri"})
_DESCRIPTIONS = frozenset({"type", "id", "detail", "source_type", "format", "cache_control"})
_DATA_URI = re.compile(r"(?:\A\s*|!\[[^\[\]\n]*\]\()data:(\w+/[\w.+-]+)(?:;[\w-]+=[\w.-]+)*;base64,[\w+/]")
# Most text names no medium, and need not be parsed.
_HINT = re.compile(r"image|audio|video|file|document|base64|mime|media|modality|screenshot", re.IGNORECASE)


def kind_of_part(part: Fields) -> str | None:
    """Return the kind of attachment that a part of a message is, if it is one."""
    if type_of(part):
        kind = _KIND_OF_TYPE.get(type_of(part))
        return kind_of_file(part) if kind == "file" else kind
    blob = first(part, *_GEMINI)
    if isinstance(blob, Mapping) and first(blob, *_MIME, "file_uri", "fileUri"):
        return kind_of_file(blob)
    for key, kind in _BEDROCK.items():
        if isinstance(part.get(key), Mapping) and _is_bedrock_source(part[key].get("source")):
            return kind
    return None


def kind_of_file(file: Any) -> str:
    """Tell a file's kind by its media type."""
    mime = first(file, "modality", *_MIME) if isinstance(file, Mapping) else file
    family = str(mime).partition("/")[0]
    return family if family in ("image", "audio", "video") else "file"


def is_attachment(value: Fields) -> bool:
    """Tell an attachment from data that merely has a `type` such as `file`."""
    kind = kind_of_part(value)
    if kind is None or not type_of(value):
        return kind is not None
    keys = filled(value).keys()
    source, file = value.get("source"), value.get("file")
    if isinstance(source, Mapping) and type_of(source) in ("base64", "url", "file"):
        return True
    if isinstance(file, Mapping) and first(file, "file_id", "file_data"):
        return True
    if keys & _PLAIN_PAYLOADS and keys & {*_MIME, "modality"}:
        return not keys & {"name", "path", "size"}  # A listing of files describes them, and holds none.
    payloads = _PAYLOADS if kind == "file" else _PAYLOADS | _PLAIN_PAYLOADS
    return bool(keys & payloads) and keys <= {*payloads, *_DESCRIPTIONS, *_MIME, "filename", "modality"}


def decoded_text(part: Fields) -> str | None:
    """Return the text of a file that is plain text, and stands in the part as base64 or as a data URI."""
    inner = first(part, "file", "source", "inline_data", "inlineData", "document")
    file = inner if isinstance(inner, Mapping) else part
    mime, payload = str(first(file, *_MIME)), first(file, "file_data", "data", "base64", "content", "url")
    if file.get("format") in ("txt", "md", "csv", "html") and _is_bedrock_source(file.get("source")):
        mime, payload = "text/plain", file["source"].get("bytes")
    if not isinstance(payload, str):
        return None
    if payload.startswith("data:"):
        mime, _, payload = payload.removeprefix("data:").partition(";base64,")
    if not mime.startswith(("text/", "application/json")):
        return None
    try:
        return base64.b64decode(payload, altchars=b"-_", validate=True).decode() or None
    except ValueError:
        return None


def kinds_in_text(text: str) -> tuple[str, ...]:
    """Find a data URI that is the whole text or a Markdown image. One inside code is part of that code."""
    if ";base64," not in text:
        return ()
    return tuple(dict.fromkeys(kind_of_file(mime) for mime in _DATA_URI.findall(text)))


def kinds_in_data(value: Any) -> tuple[str, ...]:
    """Find the attachments anywhere in a JSON value, or in the text of one."""
    kinds: list[str] = []
    waiting = [parsed(value) if isinstance(value, str) and may_hold_media(value) else value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            kinds += kinds_in_text(item)
        elif isinstance(item, list | tuple):
            waiting += reversed(item)
        elif isinstance(item, Mapping) and is_attachment(item):
            kinds.append(kind_of_part(item) or "file")
        elif isinstance(item, Mapping):
            waiting += reversed(list(item.values()))
    return tuple(dict.fromkeys(kinds))


def may_hold_media(text: str) -> bool:
    """Say whether the text is worth parsing to look for attachments."""
    return text.lstrip()[:1] in ("[", "{") and bool(_HINT.search(text))


def _is_bedrock_source(source: Any) -> bool:
    return isinstance(source, Mapping) and first(source, "bytes", "s3Location") is not None
