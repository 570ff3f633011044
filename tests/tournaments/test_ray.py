"""A Ray for one run leaves its driver's terminal, signals and files alone."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from arena_engine.errors import ArenaError
from arena_tournaments.workers.cluster import private_ray
from arena_tournaments.workers.cluster.session import cluster_member, local_ray
from support import eventually
from support.machines import is_gone
from support.shipping import write_files

DRIVER = """
import json, os, signal, subprocess, sys, threading
from arena_tournaments.workers.cluster.session import local_ray

heard = []
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda number, _: heard.append(number))

def look_around():
    keeper = subprocess.Popen(["sleep", "60"], start_new_session=True)
    return {"path": sys.path, "niceness": os.nice(0), "keeper": keeper.pid}

with local_ray(3):
    import ray
    print(json.dumps({**ray.get(ray.remote(look_around).remote()), "cpus": ray.cluster_resources()["CPU"]}), flush=True)
    input()
    print(json.dumps([sorted(heard), ray.get(ray.remote(lambda: "still working").remote())]), flush=True)

def again():
    with local_ray(1):
        print(ray.get(ray.remote(lambda: "from a thread").remote()))

threading.Thread(target=again).start()
"""


def test_a_local_ray_keeps_out_of_its_drivers_way_and_cleans_up(tmp_path):
    write_files(tmp_path, {"scripts/driver.py": DRIVER})
    users_settings = {"RAY_ADDRESS": "127.0.0.1:1", "RAY_AUTH_MODE": "disabled", "no_proxy": "", "NO_PROXY": ""}
    users_settings |= dict.fromkeys(["http_proxy", "https_proxy", "grpc_proxy"], "http://127.0.0.1:1")
    with subprocess.Popen(
        [sys.executable, "scripts/driver.py"],
        cwd=tmp_path,
        env={**os.environ, **users_settings},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as driver:
        worker = json.loads(driver.stdout.readline() or pytest.fail(driver.stderr.read()))
        keeper = psutil.Process(worker["keeper"])
        rays = set(psutil.Process(driver.pid).children(recursive=True)) - {keeper}
        folder = psutil.Process(driver.pid).children()[0].cmdline()[-1]
        mode = os.stat(folder).st_mode & 0o777
        os.killpg(driver.pid, signal.SIGINT)
        os.killpg(driver.pid, signal.SIGTERM)
        output, errors = driver.communicate("\n", timeout=120)
    keeper_survived = not is_gone(keeper)
    keeper.kill()

    assert (worker["cpus"], worker["niceness"], mode) == (3, os.nice(0), 0o700)
    assert not [entry for entry in worker["path"] if os.path.abspath(tmp_path / entry).startswith(str(tmp_path))]
    assert output.splitlines() == ['[[2, 15], "still working"]', "from a thread"]
    assert (driver.returncode, errors) == (0, "")
    assert keeper_survived
    assert len(rays) >= 4
    assert all(map(is_gone, rays))
    assert not os.path.exists(folder)


def test_a_driver_killed_while_ray_starts_leaves_nothing():
    code = "from arena_tournaments.workers.cluster.session import local_ray\nwith local_ray(1): input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as driver:
        process = psutil.Process(driver.pid)
        eventually(lambda: len(process.children(recursive=True)) >= 3)
        rays, folder = process.children(recursive=True), process.children()[0].cmdline()[-1]
        driver.kill()
    eventually(lambda: all(map(is_gone, rays)) and not os.path.exists(folder), 20)


def test_a_ray_of_another_version_is_not_started(monkeypatch):
    monkeypatch.setattr(private_ray, "CHECKED_VERSION", "1.0")
    with pytest.raises(ArenaError, match="not known to stay off the network"), local_ray(1):
        pytest.fail("it started")


def test_a_ray_whose_private_parts_have_changed_is_not_started():
    code = """
from arena_tournaments.workers.cluster import private_ray
with private_ray.driver_environment(private_ray.private_environment("token")):
    from ray._private.node import Node
    Node.start_head_processes = Node.start_ray_processes
    with private_ray.driver_environment(private_ray.private_environment("token")):
        print("allowed")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, "so Ray might use the network" in done.stderr) == ("", True)


@pytest.mark.parametrize("address", ["", "ray://127.0.0.1:1", "127.0.0.1:port", "127.0.0.1:70000"])
def test_an_address_that_is_not_host_and_port_is_refused(address):
    with pytest.raises(ArenaError, match="Give HOST:PORT"):
        cluster_member(address)
