"""Chooses between the ledger here and the server at `TRUEUP_URL`."""

import os
from importlib import import_module
from types import ModuleType


def workspace() -> ModuleType:
    """Both modules have `gate`, `import_attempts` and `settle`."""
    return import_module("trueup.web.client" if os.environ.get("TRUEUP_URL", "").strip() else "trueup")
