"""The sandbox's limits, as a bot that was uploaded to a real server meets them."""

import json
import os
import socket
import tempfile
from pathlib import Path

import pytest

from support import need
from support.server import FIRST_MOVE, SMALL, Server
from support.users import as_ordinary_user, give_to_ordinary_user

PROBE = """
import json, os, socket, subprocess
import numpy

def works(action):
    try:
        action()
        return True
    except OSError:
        return False

children = []
while len(children) < 100 and works(lambda: children.append(subprocess.Popen(["sleep", "60"]))):
    pass
for child in children:
    child.kill()
    child.wait()
print(json.dumps({{
    "network": works(lambda: socket.create_connection({listener}, 2)),
    "data folder": os.path.exists({data!r}),
    "environment": "ORGANISER_SECRET" in os.environ,
    "leftovers": os.path.exists("/tmp/big"),
    "own folder": works(lambda: open("note", "w")),
    "disk": works(lambda: open("/tmp/big", "wb").write(bytes(65 << 20))),
    "processes": len(children) >= 64,
}}))
"""
HOARD = """
import mmap, time
hoard = mmap.mmap(-1, 300 << 20)
for _ in range(300):
    hoard.write(bytes(1 << 20))
time.sleep(20)
"""


@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_each_limit_holds_for_an_uploaded_bot(user):
    need("bwrap")
    is_root = os.geteuid() == 0
    if user == "root" and not is_root:
        pytest.skip("needs root")
    with tempfile.TemporaryDirectory(prefix="arena-test-") as name, socket.create_server(("127.0.0.1", 0)) as listener:
        folder, drops_root = Path(name), is_root and user == "ordinary"
        launcher = ["env", "ORGANISER_SECRET=1", f"HOME={folder}", f"ARENA_CACHE={folder}/cache"]
        launcher = [*(as_ordinary_user() if drops_root else []), *launcher]
        server = Server(folder, *SMALL, "--ladder-deals", 0, "--workers", 1, "--memory", 200, launcher=launcher)
        if drops_root:
            give_to_ordinary_user(folder)
        with server:
            assert (server.serving().uids().effective == 0) == (user == "root")
            probe = PROBE.format(listener=listener.getsockname(), data=str(server.data))
            trial = server.submit("ada", "probe", probe + FIRST_MOVE)
            assert trial.reason == ""
            reports = [json.loads(line) for line in trial.output.splitlines()]
            assert len(reports) == 3
            assert not [limit for report in reports for limit, broken in report.items() if broken]
            assert server.submit("ada", "hog", HOARD + FIRST_MOVE).reason.startswith("memory")
            loud = server.submit("ada", "loud", "print('x' * 20_000_000)\n" + FIRST_MOVE)
            assert (loud.reason, len(loud.output) < 40_000) == ("", True)
