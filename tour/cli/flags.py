"""The flags that several commands share. Each is declared once, and a command names those that it takes."""

import inspect
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

Flags = dict[str, Any]  # the shared flags that the user gave, by name


class _Flag(NamedTuple):
    type: Any
    metavar: str | None  # what the help calls its value
    help: str


_FLAGS = {
    "goal": _Flag(str, "TEXT", "What to achieve, in place of a task file."),
    "check": _Flag(list[str], "SHELL", "With --goal, a command that must pass on the result. May be repeated."),
    "done": _Flag(list[str], "TEXT", "With --goal, a sentence that must be true of the result. May be repeated."),
    "out": _Flag(Path, "DIR", "The run's folder. By default reports/<run-id>."),
    "json": _Flag(bool, None, "Print report.json, and nothing else, on stdout."),
    "events": _Flag(bool, None, "Print each event as a line of JSON, and nothing else, on stdout."),
    "yes": _Flag(bool, None, "Ask nothing: approve, and let models assume."),
    "answers": _Flag(Path, "FILE", "Answers to the questions that a run asks."),
    "budget": _Flag(str, "USD", "The most that the whole run may cost."),
    "parallel": _Flag(int, "N", "Lots in flight at once. By default 8."),
    "batch": _Flag(bool, None, "Half price, through batches; each round can take a day."),
    "no_batch": _Flag(bool, None, "Collect the batches that are open, and make direct calls from there on."),
    "apply": _Flag(bool, None, "Copy the changes into the root if the run is verified."),
    "only": _Flag(list[str], "ID", "A pilot of this lot and its needs. May be repeated."),
    "reuse": _Flag(str, "RUN", "Keep that run's work and verdicts wherever they still hold."),
    "replay": _Flag(Path, "FILE", "Answer model calls from a recording; needs no key."),
    "retry_failed": _Flag(bool, None, "Give each failed lot a new ladder."),
    "solo": _Flag(bool, None, "Do the task as one lot on the planner's model, to compare with."),
    "canaries": _Flag(int, "N", "Plant a wrong figure in copies of N verified lots, to test the verifier."),
    "junit": _Flag(Path, "FILE", "Also write the result as JUnit XML."),
    "routing": _Flag(Path, "FILE", "A grid; only this flag allows a remote base_url or an api_key_env."),
    "root": _Flag(Path, "DIR", "What paths are relative to, and all that may be read."),
    "network": _Flag(bool, None, "Let commands, link checks and web tools go out."),
    "no_sandbox": _Flag(bool, None, "Run commands with all your rights."),
    "mount": _Flag(list[Path], "DIR", "Show commands this too, such as a cache outside the root. May be repeated."),
    "no_preflight": _Flag(bool, None, "Do not try the commands before the work, nor pause for what they lack."),
    "mcp": _Flag(Path, "FILE", "A JSON file of mcpServers whose tools lots may use."),
    "temporal": _Flag(str, "HOST:PORT", "The Temporal server through which attempts go to workers."),
    "store": _Flag(str, "URL", "The folder or s3:// address that coordinator and workers share."),
    "auto_accept": _Flag(bool, None, "Apply every proposed fix to the design, and nothing else."),
    "decisions": _Flag(Path, "FILE", "Your decision on each finding, as in the run's decisions.yaml."),
}
OF_ANY_RUN = ["out", "json", "events", "budget", "routing", "junit"]


def as_parameter(name: str) -> inspect.Parameter:
    """A flag as the parameter of a function, which is how typer wants it declared."""
    flag = _FLAGS[name]
    spelling = "--" + name.replace("_", "-")
    option = typer.Option(spelling, metavar=flag.metavar, help=flag.help)
    annotation: Any
    if flag.type is bool:
        annotation = Annotated[bool, option]
        default = False
    else:
        annotation = Annotated[flag.type | None, option]
        default = None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def was_given(value: object) -> bool:
    """Zero and the empty text are values like any other."""
    return value is not None and value is not False
