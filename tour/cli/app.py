"""The program, and the flags that its commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from tour.schema.version import __version__

Flags = dict[str, Any]
Command = Callable[..., None]
RunArgument = Annotated[str, typer.Argument(help="A run's folder or id. By default the latest.", show_default=False)]
TaskArgument = Annotated[Path, typer.Argument(help="A task file, or a design document to build.")]

_EXITS = "Exit codes: 0 verified, 1 failed, 2 bad input, 3 error, 4 paused, 130 interrupted."
app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None, epilog=_EXITS)

# By name: the type, what the value is called, and the help.
_FLAGS: dict[str, tuple[Any, str | None, str]] = {
    "out": (Path, "DIR", "The run's folder. By default reports/<run-id>."),
    "json": (bool, None, "Print report.json, and nothing else, on stdout."),
    "yes": (bool, None, "Ask nothing: approve, and let models assume."),
    "answers": (Path, "FILE", "Answers to the questions that a run asks."),
    "budget": (str, "USD", "The most that the whole run may cost."),
    "parallel": (int, "N", "Lots in flight at once. By default 8."),
    "apply": (bool, None, "Copy the changes into the root if the run is verified."),
    "only": (list[str], "ID", "A pilot of this lot and its needs. May be repeated."),
    "reuse": (str, "RUN", "Keep that run's verified lots whose definition and inputs are unchanged."),
    "replay": (Path, "FILE", "Answer model calls from a recording; needs no key."),
    "retry_failed": (bool, None, "Give each failed lot a new ladder."),
    "solo": (bool, None, "Do the task as one lot on the planner's model, to compare with."),
    "canaries": (int, "N", "Plant a wrong figure in copies of N verified lots, to test the verifier."),
    "junit": (Path, "FILE", "Also write the result as JUnit XML."),
    "routing": (Path, "FILE", "A grid; only this flag allows a remote base_url or an api_key_env."),
    "root": (Path, "DIR", "What paths are relative to, and all that may be read."),
    "network": (bool, None, "Let commands, link checks and web tools go out."),
    "no_sandbox": (bool, None, "Run commands with all your rights."),
    "mcp": (Path, "FILE", "A JSON file of mcpServers whose tools lots may use."),
    "temporal": (str, "HOST:PORT", "The Temporal server through which attempts go to workers."),
    "store": (str, "URL", "The folder or s3:// address that coordinator and workers share."),
    "auto_accept": (bool, None, "Apply every proposed fix to the design, and nothing else."),
    "decisions": (Path, "FILE", "Your decision on each finding, as in the run's decisions.yaml."),
}
OF_ANY_RUN = "out json budget routing junit"


def command(group: typer.Typer, example: str, flags: str = "") -> Callable[[Command], Command]:
    """Register a command. It gets the shared `flags` that were given as a dictionary, in its parameter `flags`."""

    def register(function: Command) -> Command:
        names, own = flags.split(), inspect.signature(function).parameters

        def call(**given: Any) -> None:
            shared = {name: value for name in names if (value := given.pop(name)) is not None and value is not False}
            function(**given, **({"flags": shared} if "flags" in own else {}))

        parameters = [*(each for name, each in own.items() if name != "flags"), *map(_parameter, names)]
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {each.name: each.annotation for each in parameters}
        group.command(function.__name__, help=function.__doc__, epilog=f"\b\nExample: {example}")(call)
        return function

    return register


def _parameter(name: str) -> inspect.Parameter:
    kind, value, help = _FLAGS[name]
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=value, help=help)
    annotation: Any = Annotated[kind if kind is bool else kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=False if kind is bool else None, annotation=annotation
    )


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tour {__version__}")
        raise typer.Exit


@app.callback()
def _tour(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show a traceback with an error.")] = False,
) -> None:
    """A strong model plans and verifies, cheaper models do the work, and the report shows the evidence."""
