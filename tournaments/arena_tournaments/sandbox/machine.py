"""The cores and the memory that this process may use, which in a container are fewer than the machine has."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

CGROUPS: Final = Path("/sys/fs/cgroup")
MEMBERSHIP: Final = Path("/proc/self/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [_numbers(folder / "cpu.max") for folder in own_cgroups()]
    quotas += [
        _numbers(each / "cpu.cfs_quota_us") + _numbers(each / "cpu.cfs_period_us") for each in own_cgroups("cpu")
    ]
    return min([cores, *(math.ceil(quota[0] / quota[1]) for quota in quotas if len(quota) == 2)])


def usable_memory() -> int:
    limits = [limit for folder in own_cgroups() for limit in _numbers(folder / "memory.max")]
    limits += [limit for folder in own_cgroups("memory") for limit in _numbers(folder / "memory.limit_in_bytes")]
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *limits])


def own_cgroups(controller: str = "") -> Iterator[Path]:
    """This process's cgroup and those above it: in version 1 for a `controller`, and otherwise in version 2."""
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (CGROUPS / controller / folder for folder in (own, *own.parents))


def _numbers(file: Path) -> list[int]:
    """No limit is written as `max` or -1, which are left out."""
    try:
        return [int(word) for word in file.read_text().split() if word.isdigit()]
    except OSError:
        return []
