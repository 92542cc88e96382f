"""What one command is shown besides its private copy and the toolchain."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Cache:
    """A folder or file outside the root that --mount grants. The user's own is never written."""

    place: Path
    changes: Path | None = None  # where the task's `setup` keeps what it writes there


@dataclass(frozen=True)
class CommandView:
    mounts: dict[str, Path] = field(default_factory=dict)  # the source of each path in the root
    made_by_setup: frozenset[str] = frozenset()  # those of them that the user did not mount
    home: Path | None = None  # the home folder that `setup` had
    caches: tuple[Cache, ...] = ()
    git_objects: Path | None = None
    is_setup: bool = False  # then the mounts are part of the copy, and all that is written is kept

    @property
    def own_home(self) -> Path | None:
        """The home folder, for `setup` itself."""
        return self.home if self.is_setup else None

    @property
    def in_home(self) -> dict[str, Path]:
        """What `setup` left in its home folder. Each cache counts by itself, so that a command can add another."""
        if self.home is None or self.is_setup:
            return {}
        caches = self.home / ".cache"
        places = sorted({*self.home.glob("*"), *caches.glob("*")} - {caches})
        real_places = [place for place in places if os.path.realpath(place) == str(place)]
        return {str(place.relative_to(self.home)): place for place in real_places}
