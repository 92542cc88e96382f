"""What reviewers may not see.

Instructions for agents and earlier reports would tell a reviewer what the document itself fails to say.
"""

from tour.files.workspace import Workspace
from tour.schema import paths

_INSTRUCTION_FILES = (
    "claude.md",
    "claude.local.md",
    "agents.md",
    "agents.override.md",
    "agent.md",
    "gemini.md",
    "conventions.md",
    "copilot-instructions.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    "*.instructions.md",
    "*.mdc",
)
_INSTRUCTION_FOLDERS = (".claude", ".cursor", ".gemini", ".codex", ".windsurf", ".agents")
_REPORTS = (
    "*zoom_out_report.md",
    "comprehension_report.md",
    "critic_report.md",
    "implementation_readiness_report.md",
    "consolidated_review_report.md",
    "goldfish_review_report.md",
    "drift_report.md",
    "review.json",
    "decisions.yaml",
)
_is_hidden_name = paths.named_like(*_INSTRUCTION_FILES, *_INSTRUCTION_FOLDERS, *_REPORTS)


def is_hidden(path: str) -> bool:
    return any(_is_hidden_name(name) for name in path.split("/"))


def blinded(files: Workspace) -> Workspace:
    """The workspace without its hidden files."""
    return files.with_changes({path: None for path in files.all() if is_hidden(path)})
