import os
import signal
import sys
from pathlib import Path

import pytest

for name in ("ARENA_DATA", "ARENA_SERVER", "ARENA_TOKEN"):
    os.environ.pop(name, None)
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# The cores are taken by other tests, so numpy's threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
pytest.register_assert_rewrite("support")
pytest_plugins = ["support.programs"]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """The cores that this process may use. Left alone, xdist counts the whole machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def pytest_collection_modifyitems(config, items):
    from support import FULL

    marks = set() if FULL else {"release"} if os.environ.get("CI") else {"release", "slow"}
    left_out = [item for item in items if any(map(item.get_closest_marker, marks))]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]
