"""Where this machine keeps the bots that it has unpacked."""

import os
import stat
import tempfile
from pathlib import Path

from arena_engine.errors import ArenaError


def cache_folder() -> Path:
    """ARENA_CACHE, or a folder of this user's among the temporary files. Nobody else may enter it."""
    if not hasattr(os, "getuid"):
        raise ArenaError("Unpacking a bot needs Unix's file owners. Give the bot's folder, or on Windows use WSL.")
    folder = Path(os.environ.get("ARENA_CACHE") or Path(tempfile.gettempdir(), f"card-arena-{os.getuid()}"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode):
        raise ArenaError(f"{folder}: the bots' cache must be a folder of your own. Set ARENA_CACHE to one.")
    bots = folder.resolve() / "bots"
    bots.mkdir(mode=0o700, exist_ok=True)
    return bots
