"""No command keeps the last of two values in silence."""

import pytest
import typer.main

from trueup.cli.app import build_app


def commands(command, path=()):
    yield path, command
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, (*path, name))


COMMANDS = dict(commands(typer.main.get_command(build_app())))


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_every_flag_of_one_value_is_refused_when_repeated(path):
    for option in COMMANDS[path].params:
        flag = option.opts[0]
        if not flag.startswith("-") or option.multiple or (option.is_flag and not option.secondary_opts):
            continue
        arguments = [flag, *option.secondary_opts] if option.is_flag else [flag, "1", f"{option.opts[-1]}=2"]
        with pytest.raises(Exception, match=f"{flag}.* is given 2 times") as fault:
            COMMANDS[path].make_context("trueup", arguments)
        assert fault.value.exit_code == 2


@pytest.mark.parametrize(("command", "flag"), [("gate", "--stage"), ("attempts import", "--format")])
def test_a_repeat_is_a_usage_error_that_names_the_flag(cli, command, flag):
    ran = cli(*command.split(), flag, "a", flag, "b")
    assert ran.code == 2 and f"{flag} is given 2 times" in ran.err


def test_lists_switches_and_values_that_look_like_flags_may_repeat():
    arguments = ["a.csv", "--map", "id=a", "--map", "label=b", "--json", "--json", "--author", "--author"]
    given = COMMANDS["calibrate",].make_context("trueup", arguments).params
    assert given["author"] == "--author"
    assert ["id=a", "label=b"] in [list(value) for value in given.values() if isinstance(value, list | tuple)]
