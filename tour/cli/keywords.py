"""Turns the flags of a command into the keywords of the Python API."""

from typing import Any

from tour.cli.flags import Flags
from tour.cli.json_output import print_json
from tour.schema.errors import InputError
from tour.schema.event import Event
from tour.schema.fields import amount


def api_keywords(flags: Flags) -> dict[str, Any]:
    keywords = dict(flags)
    keywords.pop("json", None)  # it only changes what is printed
    if keywords.pop("events", False):
        if flags.get("json"):
            raise InputError(
                "--json and --events do not go together", "after --events, `tour show --json` has the report"
            )
        keywords["on_event"] = _print_event
    if "budget" in flags:
        keywords["budget"] = _parse_budget(flags["budget"])
    if "only" in flags:
        keywords["only"] = _parse_ids(flags["only"])
    return keywords


def _parse_budget(text: str) -> float:
    try:
        return float(amount(text))
    except ValueError as error:
        raise InputError(f"--budget: {error}", "write it like 2.50") from None


def _parse_ids(values: list[str]) -> list[str]:
    """Each value may hold several ids, with commas between them."""
    ids = ",".join(values).split(",")
    return [lot_id.strip() for lot_id in ids]


def _print_event(event: Event) -> None:
    print_json(event.model_dump(mode="json"), indent=None)
