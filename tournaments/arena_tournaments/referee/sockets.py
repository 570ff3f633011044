"""Unix sockets in private folders, and the removal of those that killed processes left."""

import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Final

from arena_tournaments.sandbox.folder_lock import lock_folder

_PREFIX: Final = "arena-play-"
_SOCKET: Final = "play.sock"


def _sockets_folder() -> Path:
    """A socket's path holds about 100 bytes, and it has to be a valid gRPC target in every language."""
    usual = tempfile.gettempdir()
    return Path(usual if re.fullmatch(r"[\w/.-]{1,60}", usual, re.ASCII) else "/tmp")


def sweep_sockets() -> None:
    """Removes the sockets of processes that have ended. A live one holds a lock on its socket's folder."""
    for socket in _sockets_folder().glob(f"{_PREFIX}*/{_SOCKET}"):
        with suppress(OSError):
            os.close(lock_folder(socket.parent))
            shutil.rmtree(socket.parent)


class PrivateSocket:
    """The place for one socket."""

    def __init__(self) -> None:
        sweep_sockets()
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=_sockets_folder()), _SOCKET)
        self.target = f"unix://{self.path}"
        self._lock = lock_folder(self.path.parent)

    def close(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)
        os.close(self._lock)
