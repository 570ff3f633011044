"""Whatever happens to the arena, no entrant pays for it. support/chaos.py has the strikes and the checks."""

import subprocess
import sys

import pytest

from support import FULL, ROOT, need
from support.machines import Machine


@pytest.mark.timeout(3400 if FULL else 600)
def test_pauses_kills_full_disks_and_a_broken_sandbox_cost_no_entrant_anything(tmp_path):
    need("bwrap", "prlimit", "setpriv", "mount")
    # The first process of a namespace takes all the others with it when it ends. A shell also reaps their orphans.
    apart = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", '"$@"; exit', "sh"]
    chaos = [sys.executable, "-m", "support.chaos", tmp_path, 1, 200 if FULL else 9]
    with Machine() as machine:
        run = machine.start(*apart, *chaos, cwd=ROOT / "tests", stderr=subprocess.STDOUT)
        output, _ = run.communicate()
    assert run.returncode == 0 and "\nPassed: " in output, output
