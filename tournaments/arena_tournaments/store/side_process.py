"""Long work on a store, done in a child process, so that it cannot hold up the threads that serve and play."""

import os
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Concatenate, Final, ParamSpec, TypeVar

from arena_engine.errors import ArenaError
from arena_tournaments.store.database import Database, StoreError

# On a crowded machine it gets a third to two thirds of what a worker does.
_NICENESS: Final = 5

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class SideProcess:
    """It starts when it is first needed, does one call at a time, and ends when this process does."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._turn = threading.Lock()
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None

    def call(
        self, work: Callable[Concatenate[Database, Arguments], Result], *args: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        """`work` is a module's function. It is given the child's own `Database`, and may keep state there."""
        with self._turn:
            if self._child is None or self._child[0].poll() is not None:
                self._child = self._start()
            process, pipe = self._child
            try:
                pipe.send((work, args, named))
                result: Result
                result, error = pipe.recv()
            except (EOFError, OSError):
                process.kill()
                process.wait()
                raise StoreError("The process that reads the store was ended. Try again.") from None
        if error:
            raise error
        return result

    def stop(self) -> None:
        """Ends a call that is under way too."""
        if self._child:
            self._child[0].kill()
            self._child[0].wait()

    def _start(self) -> tuple[subprocess.Popen[bytes], Connection]:
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, self._folder, str(theirs.fileno())],
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        return process, Connection(ours.detach())


@cache
def side_process(db: Database, purpose: str) -> SideProcess:
    """Calls for one purpose queue behind each other, and behind no others."""
    return SideProcess(db.folder)


def _serve(folder: Path, pipe: Connection) -> None:
    # Imported here, since the store can be read on Windows, where that package cannot be imported.
    from arena_tournaments.sandbox.niceness import give_way

    give_way(_NICENESS)
    open_store = cache(lambda: Database(folder))
    with suppress(EOFError, OSError):
        while True:
            work, args, named = pipe.recv()
            try:
                pipe.send((work(open_store(), *args, **named), None))
            except ArenaError as error:
                pipe.send((None, error))
            except Exception:
                pipe.send((None, RuntimeError(traceback.format_exc())))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), Connection(int(sys.argv[2])))
