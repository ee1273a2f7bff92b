import json
from pathlib import Path

import pytest


@pytest.fixture
def save():
    """Writes a file, with any folders above it. What is not text is written as JSON."""

    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return write
