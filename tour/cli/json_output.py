"""`--json`: one object on stdout, and nothing else there."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Annotated

import typer

from tour.schema.errors import TourError

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else, on stdout.")]


def print_json(value: object, indent: int | None = 1) -> None:
    """It is all ASCII, so that no character of a user's or a model's can end a line or steer a terminal."""
    print(json.dumps(value, indent=indent), flush=True)


@contextmanager
def errors_as_json(is_wanted: bool) -> Iterator[None]:
    """The error still goes to stderr, and sets the exit code."""
    try:
        yield
    except TourError as error:
        if is_wanted:
            print_json({"errors": [asdict(problem) for problem in error.problems]})
        raise
