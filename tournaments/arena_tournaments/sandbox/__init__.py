"""All the code that needs Linux.

On another Unix the sandbox says what it lacks, and the rest does what it can. On Windows none of it can even be
imported, so the commands that need it stop here, with one line.
"""

from importlib.util import find_spec

from arena_engine.errors import ArenaError

if find_spec("fcntl") is None:
    raise ArenaError(
        "This command needs Unix's file locks, sockets and process groups, which this system lacks. "
        "On Windows, run it in WSL."
    )
