"""The line on which a part of a YAML or JSON document stands."""

import yaml

from trueup.domain.anchor import Place


def line_of(text: str, place: Place) -> int:
    """That of the nearest enclosing part, where the part itself is missing."""
    try:
        node = next(yaml.compose_all(text.replace("\t", " "), yaml.CSafeLoader), None)
    except yaml.YAMLError:
        return 1
    line = node.start_mark.line if node else 0
    for step in place:
        if isinstance(node, yaml.MappingNode):
            parts = [pair for pair in node.value if str(pair[0].value).casefold() == str(step).casefold()]
        elif isinstance(node, yaml.SequenceNode):
            parts = [(item, item) for number, item in enumerate(node.value) if number == step]
        else:
            break
        if not parts:
            break
        start, node = parts[0]
        line = start.start_mark.line
    return int(line) + 1
