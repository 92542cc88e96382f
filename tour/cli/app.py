"""The program, and the decorator that adds a command to it."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from tour.cli.flags import as_parameter, was_given
from tour.cli.help import GroupedCommands
from tour.cli.json_output import errors_as_json
from tour.schema.version import __version__

Command = Callable[..., None]
RunArgument = Annotated[str, typer.Argument(help="A run's folder or id. By default the latest.", show_default=False)]
OutputOption = Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to write it.")]

_EXITS = "Exit codes: 0 verified or accepted, 1 failed, 2 bad input, 3 error, 4 paused, 130 interrupted."
app = typer.Typer(
    cls=GroupedCommands, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None, epilog=_EXITS
)


def command(
    group: typer.Typer, example: str, flags: Sequence[str] = (), name: str = ""
) -> Callable[[Command], Command]:
    """Register a function as a command that also takes these shared flags. Its docstring is its help."""

    def register(function: Command) -> Command:
        epilog = f"\b\nExample: {example}"  # "\b" keeps the paragraph from being wrapped
        add_to_group = group.command(name or function.__name__, help=function.__doc__, epilog=epilog)
        if flags:
            add_to_group(_with_shared_flags(function, flags))
        else:
            add_to_group(function)
        return function

    return register


def _with_shared_flags(function: Command, names: Sequence[str]) -> Command:
    """Typer sees one parameter for each shared flag. The function gets those that were given, in `flags`."""

    def wrapper(**arguments: Any) -> None:
        flags = {}
        for name in names:
            value = arguments.pop(name)
            if was_given(value):
                flags[name] = value
        with errors_as_json("json" in flags):
            function(**arguments, flags=flags)

    parameters = dict(inspect.signature(function).parameters)
    del parameters["flags"]
    for name in names:
        parameters[name] = as_parameter(name)

    wrapper.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    wrapper.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    return wrapper


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tour {__version__}")
        raise typer.Exit


_Version = Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")]
_Debug = Annotated[bool, typer.Option("--debug", help="Show a traceback with an error.")]


@app.callback()
def _tour(version: _Version = False, debug: _Debug = False) -> None:
    """A strong model plans and verifies, cheaper models do the work, and the report shows the evidence."""
