"""Where this machine keeps the games and bots that it has unpacked."""

import os
import stat
import tempfile
from pathlib import Path

from arena_engine.errors import ArenaError


def cache_for(kind: str) -> Path:
    """A folder in ARENA_CACHE, or in a folder of this user's among the temporary files. Nobody else may enter it."""
    # Windows has no such owners, and gives each user temporary files of their own.
    user = os.getuid() if hasattr(os, "getuid") else 0
    folder = Path(os.environ.get("ARENA_CACHE") or Path(tempfile.gettempdir(), f"card-arena-{user}"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != user or not stat.S_ISDIR(status.st_mode):
        raise ArenaError(f"{folder}: the {kind}' cache must be a folder of your own. Set ARENA_CACHE to one.")
    own = folder.resolve() / kind
    own.mkdir(mode=0o700, exist_ok=True)
    return own
