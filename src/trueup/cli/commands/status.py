import trueup
from trueup.cli import options
from trueup.cli.output import deliver


def command(
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """List each stage and rubric: whether it is armed, its history, and what it lacks."""
    deliver(lambda _: trueup.status(), format, as_json)
