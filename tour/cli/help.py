"""The list of commands in `tour --help`, grouped by what the user is doing."""

from typing import Any

from typer.core import TyperGroup

GROUPS = {
    "Get started": {
        "demo": "See a recorded run from start to end. It needs no key.",
        "init": "Write a task file, blank or from an example.",
        "doctor": "Check your key, the models and the sandbox.",
    },
    "Run a task": {
        "check": "Validate a task and try its commands, for free.",
        "plan": "Get a task's plan and its price, and stop there.",
        "run": "Plan, delegate, verify and report.",
        "resume": "Go on with a run that paused or stopped.",
    },
    "Review the result": {
        "open": "Review a run in your browser.",
        "show": "Show a run or one of its lots.",
        "runs": "List your runs.",
        "diff": "Print a run's changes as a patch.",
    },
    "Have the last word": {
        "accept": "Take a draft or your own edit, whatever the verdict.",
        "reject": "Send a lot or a cell back with a complaint.",
        "revise": "Ask for a change to what was delivered.",
    },
    "Use the result": {
        "apply": "Copy the changes into your folder, or onto a branch.",
        "share": "Pack the result for someone without your materials.",
        "audit": "Check a run or a shared archive again.",
        "export": "Save a run's replies, to replay them.",
    },
    "Design before you build": {
        "design": "Write a design, and have reviewers attack it.",
    },
    "Tune cost and quality": {
        "routing": "Print the models and prices in effect.",
        "stats": "Learn from past runs how each tier does.",
        "compare": "Set two runs side by side.",
        "calibrate": "Measure how often the verifier is wrong.",
    },
    "Connect other tools": {
        "schema": "Print the JSON Schema of a task file or a grid.",
        "worker": "Do attempts for runs on other machines.",
    },
}


class GroupedCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [name for group in GROUPS.values() for name in group]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, summaries in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in summaries.items()])
