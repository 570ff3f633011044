"""What a tree of processes has used, read from /proc. Where there is no /proc, it all reads as zero."""

import os
import re
import time
from typing import Final, NamedTuple

_TICK: Final = 1 / os.sysconf("SC_CLK_TCK")
_CENSUS_SECONDS: Final = 0.05
# An answer passes through a few threads, whose waits add up. Many threads waiting side by side earn no more than that.
_WAITS_IN_A_ROW: Final = 3
# Fields of /proc/PID/stat, counted from the one after the command's name.
_PARENT: Final = 1
_CPU_TIMES: Final = slice(11, 15)
_PRIVATE_KIB: Final = re.compile(rb"\nRss(?:Anon|Shmem):\s*(\d+)")
_SHARE_KIB: Final = re.compile(rb"\nPss_(?:Anon|Shmem):\s*(\d+)")


class Usage(NamedTuple):
    """Seconds so far on a CPU, and seconds spent ready to run but waiting for one."""

    cpu: float = 0.0
    waiting: float = 0.0


def _read(path: str) -> bytes:
    """Empty if the process has gone."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 8192)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def _numbers_in(folder: str) -> list[int]:
    try:
        return [int(name) for name in os.listdir(folder) if name.isdigit()]
    except OSError:
        return []


def _kib(fields: re.Pattern[bytes], path: str) -> int:
    return sum(map(int, fields.findall(_read(path))))


def _stat(pid: int) -> list[bytes]:
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def out_of_memory_kills() -> int:
    """How many processes the kernel has ended for want of memory, since it booted."""
    found = re.search(rb"\noom_kill (\d+)", _read("/proc/vmstat"))
    return int(found[1]) if found else 0


class Census:
    """Finds the descendants of some processes. One scan serves them all, and reads only processes that are new."""

    def __init__(self) -> None:
        self._root_of: dict[int, int | None] = {}
        self._members: dict[int, set[int]] = {}
        self._scanned = 0.0

    def watch(self, root: int) -> None:
        self._root_of[root] = root
        self._members[root] = {root}

    def forget(self, root: int) -> None:
        self._members.pop(root, None)

    def members(self, root: int) -> set[int]:
        if time.monotonic() - self._scanned > _CENSUS_SECONDS:
            self._scan()
        return self._members.get(root, set())

    def _scan(self) -> None:
        alive = set(_numbers_in("/proc"))
        for pid in self._root_of.keys() - alive:
            self._members.get(self._root_of.pop(pid) or 0, set()).discard(pid)
        for pid in alive - self._root_of.keys():
            self._find_root(pid)
        self._scanned = time.monotonic()

    def _find_root(self, pid: int) -> None:
        chain = []
        while pid not in self._root_of and (stat := _stat(pid)):
            chain.append(pid)
            pid = int(stat[_PARENT])
        if pid and pid not in self._root_of:
            return  # An ancestor ended just now. The next scan sees who adopted the rest.
        root = self._root_of.get(pid)
        self._root_of.update(dict.fromkeys(chain, root))
        self._members.get(root or 0, set()).update(chain)


class ProcessTree:
    """A process that adopts its orphans, with its descendants."""

    def __init__(self, root: int, census: Census) -> None:
        self._root = root
        self._census = census
        self._cpu = 0.0
        self._waiting = 0.0
        self._thread_waits: dict[int, int] = {}
        census.watch(root)

    def usage(self) -> Usage:
        ticks = 0
        waits = {}
        # Parents first: a child reaped meanwhile is then missed once, rather than counted twice.
        for pid in sorted(self._census.members(self._root)):
            ticks += sum(map(int, _stat(pid)[_CPU_TIMES]))
            for thread in _numbers_in(f"/proc/{pid}/task"):
                if fields := _read(f"/proc/{pid}/task/{thread}/schedstat").split():
                    waits[thread] = int(fields[1])
        self._cpu = max(self._cpu, ticks * _TICK)
        grown = [max(0, wait - self._thread_waits.get(thread, 0)) for thread, wait in waits.items()]
        self._waiting += min(sum(grown), _WAITS_IN_A_ROW * max(grown, default=0)) / 1e9
        self._thread_waits = waits
        return Usage(self._cpu, self._waiting)

    def memory(self, enough: int = 0) -> int:
        """Resident bytes that no file backs, shared memory included.

        Counting once the pages that processes share is slow, so it is left out if the sum is `enough` or less anyway.
        """
        sizes = {pid: _kib(_PRIVATE_KIB, f"/proc/{pid}/status") for pid in self._census.members(self._root)}
        if 1024 * sum(sizes.values()) > enough:
            # A process can hide its pages from that count, and is then taken at its full size.
            sizes = {pid: _kib(_SHARE_KIB, f"/proc/{pid}/smaps_rollup") or size for pid, size in sizes.items()}
        return 1024 * sum(sizes.values())

    def close(self) -> None:
        self._census.forget(self._root)
