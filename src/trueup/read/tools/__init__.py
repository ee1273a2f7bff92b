"""What other tools write, recognised by its content."""

from typing import Any

from trueup.domain.errors import InputError
from trueup.domain.table_options import TableOptions
from trueup.read.tools import deepeval, inspect_ai, label_studio, openai_batch, promptfoo
from trueup.read.tools.export import MALFORMED, Export, Tool, malformed

_TOOLS: tuple[Tool, ...] = (inspect_ai, promptfoo, deepeval, label_studio, openai_batch)


def tool_of(document: Any) -> Tool | None:
    """Of a list, only the first record is looked at."""
    return next((tool for tool in _TOOLS if tool.recognises(document)), None)


def read_export(tool: Tool, document: Any, source: str, options: TableOptions) -> Export:
    try:
        export = tool.read(document, options)
    except MALFORMED as error:
        raise InputError(f"{source}: {malformed(error)}") from None
    if not export.rows:
        raise InputError(f"{source}: this file of {export.tool} holds no output to judge")
    return export
