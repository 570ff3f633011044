"""Locks that the system lets go of however their process ends."""

import fcntl


def try_lock(descriptor: int) -> bool:
    """Locks an open file or folder until it is closed. False if another has it locked."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
