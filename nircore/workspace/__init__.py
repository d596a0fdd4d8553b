"""What an owner keeps on disk, and the workers that run their jobs."""

from nircore.workspace.store import Workspace, home

__all__ = ["Workspace", "home"]
