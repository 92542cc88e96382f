"""What this machine offers to an attempt."""

from dataclasses import dataclass, field

from tour.files.workspace import Library, Workspace
from tour.sandbox.commands import Commands
from tour.schema.job import Job
from tour.tools.mcp_servers import McpServers, McpTool


@dataclass
class Environment:
    library: Library
    commands: Commands
    named_hosts: frozenset[str] = frozenset()  # those that the user's own task names
    servers: McpServers = field(default_factory=McpServers)

    @property
    def mcp(self) -> list[McpTool]:
        return self.servers.tools

    def inputs_of(self, job: Job) -> Workspace:
        return Workspace(self.library, job.snapshot, job.inherited)
