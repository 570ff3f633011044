"""Makes a process give way to others for the cores."""

import os
from contextlib import suppress
from pathlib import Path


def give_way(niceness: int) -> None:
    """For a process that is alone in its session."""
    os.nice(niceness)
    # Some Linux systems share the cores among sessions first, and there a process's own niceness counts for nothing.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(niceness))
