"""Runs one bot, and ends it with all its descendants when it exits or when standard input closes.

The worker holds the other end of standard input, so the bot goes however the worker does. This file is run as
a script, once per bot process, and imports as little as it can. Away from Linux only the bot's own process
group is ended.
"""

import ctypes
import os
import select
import signal
import sys

PR_SET_CHILD_SUBREAPER = 36
CANNOT_RUN = 127


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as stat:
                if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    found.append(int(name))
        except (OSError, IndexError):
            continue
    return found


def reap() -> dict[int, int]:
    """The statuses of children that have ended. Raises ChildProcessError if there is no child at all."""
    ended: dict[int, int] = {}
    try:
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            ended[child[0]] = child[1]
    except ChildProcessError:
        if not ended:
            raise
    return ended


def end_all(bot: int) -> None:
    """Orphans become this process's children, so killing children until there are none ends the whole tree."""
    try:
        os.killpg(bot, signal.SIGKILL)
        os.waitpid(bot, 0)
    except (ProcessLookupError, PermissionError, ChildProcessError):
        pass
    try:
        while sys.platform == "linux":
            if not reap():
                for child in children():
                    os.kill(child, signal.SIGKILL)
                os.wait()
    except ChildProcessError:
        pass


def wait_for(bot: int, signals: int) -> int:
    """The bot's exit status as a shell gives it, or 0 if it is to be stopped."""
    while (status := reap().get(bot)) is None:
        ready, _, _ = select.select([0, signals], [], [])
        if 0 in ready or set(os.read(signals, 4096)) != {signal.SIGCHLD}:
            return 0
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def main(command: list[str]) -> int:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    try:
        bot = os.posix_spawnp(
            command[0],
            command,
            os.environ,
            file_actions=[(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)],
            setpgroup=0,
            setsigmask=(),
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
        )
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_RUN
    try:
        return wait_for(bot, signals)
    finally:
        end_all(bot)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
