"""A lock on a folder itself. Every release marks its live sockets this way, and may share a machine with another."""

import fcntl
import os
from pathlib import Path


def lock_folder(folder: Path) -> int:
    """A descriptor that holds the lock until it is closed. Raises BlockingIOError if another has it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor
