"""Content hashes. They are stored in ledgers, so their recipe never changes."""

import hashlib
import json

_as_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(*parts: object) -> str:
    """A hash of JSON values that ignores the order of keys."""
    return digest_bytes(_as_json(parts).encode())


def digest_bytes(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
