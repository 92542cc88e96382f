"""The GitHub Action's last step: runs the task, writes the job's summary and outputs, and exits as tour did.

The inputs come as INPUT_* variables. What a user or a model wrote is never printed while the runner obeys commands.
"""

import json
import os
import re
import secrets
import shlex
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tour.schema.errors import BAD_INPUT, InputError
from tour.schema.markup import block

MOST_SUMMARY_BYTES = 1_000_000  # GitHub drops a step's summary of over 1 MiB
MOST_LOG_LINES = 100
MOST_LOG_CHARACTERS = 20_000
KILLED_BY_SIGNAL = 128  # a shell adds the signal's number to this

END_OF_FIRST_SCREEN = "\n## Produced\n"
# A bracket in a user's or a model's text is escaped, so only the report's own links match.
LINK_TO_DELIVERABLE = re.compile(r"(?<!\\)\[((?:\\.|[^\\\[\]])*)\]\(deliverables/[^)]*\)")
WHERE_THE_REST_IS = "The files and the whole report are in the run's folder, which is this step's output `folder`."


def main() -> int:
    folder = run_folder()
    report_file = folder / "report.json"
    held_a_run = report_file.exists()  # tour refuses such a folder, and its report is not this run's

    with workflow_commands_stopped():
        try:
            exit_code, log = run_tour(arguments(folder))
        except InputError as error:
            exit_code = error.exit_code
            log = str(error)
            print(log)

    if report_file.exists() and not held_a_run:
        report = json.loads(report_file.read_text("utf-8"))
        outputs = {"status": report["status"], "folder": str(folder), "cost": f"{report['cost_usd']:.4f}"}
        summary = first_screen(folder)
    else:
        status = "bad_input" if exit_code == BAD_INPUT else "error"
        outputs = {"status": status, "folder": "", "cost": ""}
        summary = f"# tour wrote no report\n\n{block(log[-MOST_LOG_CHARACTERS:])}\n"

    append_to("GITHUB_STEP_SUMMARY", summary)
    set_outputs(outputs)
    if exit_code:
        print(f"::error title=tour::The status is {outputs['status']}. The job's summary says why.")
    return exit_code


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name}", "").strip()


def run_folder() -> Path:
    folder = given("OUT") or tempfile.mkdtemp(prefix="tour-run-", dir=os.environ["RUNNER_TEMP"])
    return Path(folder).absolute()


def arguments(folder: Path) -> list[str]:
    if bool(given("TASK")) == bool(given("GOAL")):
        raise InputError("the action needs one of the inputs `task` and `goal`, and not both")
    try:
        more = shlex.split(given("ARGS"))
    except ValueError as error:
        raise InputError(f"the input `args` cannot be read: {error}") from None
    if any(word.partition("=")[0] == "--out" for word in more):
        raise InputError("the input `args` has --out", "name the run's folder in the input `out`")

    words = ["run", f"--out={folder}"]
    if given("BUDGET"):
        words.append(f"--budget={given('BUDGET')}")
    if given("GOAL"):
        return [*words, f"--goal={given('GOAL')}", *more]
    return [*words, *more, "--", given("TASK")]


@contextmanager
def workflow_commands_stopped() -> Iterator[None]:
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{token}::", flush=True)


def run_tour(words: list[str]) -> tuple[int, str]:
    """Gives the exit code, and the end of what tour printed."""
    environment = dict(os.environ)
    if given("API_KEY"):
        environment["ANTHROPIC_API_KEY"] = given("API_KEY")

    # The runner reads stdout and stderr in no fixed order, so all goes to the stream that stopped the commands.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "tour", *words],  # -P, since the repository may have a `tour` of its own
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    # A job that is cancelled signals only this process. tour then writes its reports and exits.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: process.send_signal(received))

    last_lines: deque[bytes] = deque(maxlen=MOST_LOG_LINES)
    assert process.stdout
    for line in process.stdout:
        last_lines.append(line)
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()

    exit_code = process.wait()
    if exit_code < 0:
        exit_code = KILLED_BY_SIGNAL - exit_code
    return exit_code, b"".join(last_lines).decode(errors="replace")


def first_screen(folder: Path) -> str:
    """The start of report.md. Its links to files would be dead in a summary, so they become plain names."""
    report = (folder / "report.md").read_text("utf-8")
    screen = report.partition(END_OF_FIRST_SCREEN)[0]
    screen = LINK_TO_DELIVERABLE.sub(r"\1", screen)
    return f"{within_limit(screen)}\n{WHERE_THE_REST_IS}\n"


def within_limit(markdown: str) -> str:
    """It is cut at the end of a line, since text in half a code span would become markup."""
    encoded = markdown.encode()
    if len(encoded) <= MOST_SUMMARY_BYTES:
        return markdown
    whole_lines = encoded[:MOST_SUMMARY_BYTES].rpartition(b"\n")[0]
    return f"{whole_lines.decode()}\n\n**The rest is too long for a job's summary.**\n"


def set_outputs(outputs: dict[str, str]) -> None:
    delimiter = secrets.token_hex(16)  # so that a line break in a value cannot start another output
    for name, value in outputs.items():
        append_to("GITHUB_OUTPUT", f"{name}<<{delimiter}\n{value}\n{delimiter}\n")


def append_to(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8", errors="backslashreplace") as file:
        file.write(text)


if __name__ == "__main__":
    sys.exit(main())
