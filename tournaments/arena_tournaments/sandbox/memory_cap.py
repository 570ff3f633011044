"""A cgroup for one bot process and its children, so that the kernel holds them to a memory limit at every moment."""

import os
import re
import tempfile
import time
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Final

from arena_tournaments.model.faults import HostFailure
from arena_tournaments.sandbox.machine import own_cgroups

VARIABLE: Final = "ARENA_CGROUP"
_PREFIX: Final = "arena-bot-"
_LEFT_BEHIND_SECONDS: Final = 60


@cache
def delegated_cgroup() -> Path | None:
    """The version 2 cgroup under which bots may get their own: the one named, or one that systemd has handed over."""
    if named := os.environ.get(VARIABLE):
        return Path(named)
    # A cgroup with processes in it cannot limit children, so ours must be a child of the one that was handed over.
    for parent in islice(own_cgroups(), 1, 2):
        with suppress(OSError):
            if os.getxattr(parent, "user.delegate") == b"1" and "memory" in (parent / "cgroup.controllers").read_text():
                return parent
    return None


class MemoryCap:
    def __init__(self, parent: Path, limit: int) -> None:
        try:
            (parent / "cgroup.subtree_control").write_text("+memory")
            _remove_left_behind(parent)
            self._folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
            (self._folder / "memory.max").write_text(str(limit))
            (self._folder / "memory.oom.group").write_text("1")
            if (swap := self._folder / "memory.swap.max").exists():
                swap.write_text("0")
        except OSError as error:
            raise HostFailure(f"a bot cannot have a cgroup under {parent}: {error.strerror}") from None

    def around(self, command: list[str]) -> list[str]:
        return ["/bin/sh", "-c", 'echo $$ >"$0" && exec "$@"', str(self._folder / "cgroup.procs"), *command]

    def close(self) -> bool:
        """Call it when its processes have ended. True if the kernel ended them for reaching this limit."""
        reached = False
        with suppress(OSError):
            reached = bool(re.search(r"^oom [1-9]", (self._folder / "memory.events").read_text(), re.MULTILINE))
            self._folder.rmdir()
        return reached


def _remove_left_behind(parent: Path) -> None:
    """A killed worker leaves its bots' cgroups. The kernel refuses to remove one that is in use."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _LEFT_BEHIND_SECONDS:
                folder.rmdir()
