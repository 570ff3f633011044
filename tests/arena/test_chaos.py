"""Whatever happens to the arena, no entrant pays for it. support/chaos.py has the strikes and the checks."""

import subprocess
import sys

import pytest

from support import FULL, ROOT, need
from support.machines import Machine


@pytest.mark.timeout(3400 if FULL else 600)
def test_pauses_kills_full_disks_and_a_broken_sandbox_cost_no_entrant_anything(tmp_path):
    need("bwrap", "prlimit", "setpriv", "mount")
    # As the first process of a namespace, it takes all that it started with it when it ends.
    apart = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    chaos = [sys.executable, "-m", "support.chaos", tmp_path, 1, 200 if FULL else 9]
    with Machine() as machine:
        run = machine.start(*apart, *chaos, cwd=ROOT / "tests", stderr=subprocess.STDOUT)
        output, _ = run.communicate()
    assert run.returncode == 0 and "\nPassed: " in output, output
