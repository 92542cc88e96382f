"""The user's files: the snapshot, the workspaces laid over it, and the one writer of the originals."""
