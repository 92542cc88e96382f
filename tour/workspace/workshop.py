"""What this machine offers to an attempt."""

from dataclasses import dataclass, field

from tour.spec.attempt import Job
from tour.workspace.commands import Commands
from tour.workspace.files import Library, Workspace
from tour.workspace.mcp_servers import McpTool


@dataclass
class Workshop:
    library: Library
    commands: Commands
    named_hosts: frozenset[str] = frozenset()  # those that the user's own task names
    mcp: list[McpTool] = field(default_factory=list)

    def inputs_of(self, job: Job) -> Workspace:
        return Workspace(self.library, job.snapshot, job.inherited)
