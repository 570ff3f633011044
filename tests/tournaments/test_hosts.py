"""Containers, cgroups, shared pages and network disks."""

import os
import subprocess
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.sandbox import machine
from arena_tournaments.sandbox.memory_cap import MemoryCap
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.store.database import Database
from arena_tournaments.workers.opening import InProcess
from support import need
from support.referee import Collected, kit_bot, plan_of
from support.shipping import write_files

MIB = 1 << 20


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"cpu.max": "50000 100000", "memory.max": f"{64 * MIB}"}),
        ("0::/pod/box", {"pod/cpu.max": "100000 100000", "pod/memory.max": f"{64 * MIB}", "pod/box/memory.max": "max"}),
        (
            "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc",
            {
                "cpu/cpu.cfs_quota_us": "80000",
                "cpu/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": f"{64 * MIB}",
            },
        ),
    ],
    ids=["version 2", "a limit further up", "version 1"],
)
def test_a_containers_limits_are_what_is_usable(tmp_path, monkeypatch, membership, files):
    write_files(tmp_path, {"membership": membership, **files})
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert (machine.usable_cores(), machine.usable_memory()) == (1, 64 * MIB)
    write_files(tmp_path, dict.fromkeys(files, "max" if membership.startswith("0") else "-1"))
    assert (machine.usable_cores(), machine.usable_memory()) == (64, psutil.virtual_memory().total)


@pytest.mark.parametrize(("written", "kinds"), [(False, set()), (True, {"memory"})])
def test_pages_that_a_bots_processes_share_count_once(tmp_path, written, kinds):
    need("bwrap")
    setup = f"""
        data = bytearray(b"x") * (100 << 20)
        for _ in range(2):
            if not os.fork():
                if {written}:
                    data[::4096] = bytes(len(data) // 4096)
                time.sleep(600)
        time.sleep({600 if written else 1})
    """
    played = Collected(
        plan_of(kit_bot(tmp_path, "forker", setup=setup), "greedy", games=["take-that"], players=2, deals=1)
    )
    with closing(InProcess()) as workers:
        drive(Job(played, Sandbox(memory=200 * MIB)), workers)
    assert (len(played.matches), played.kinds) == (2, kinds)


@pytest.mark.parametrize(
    ("events", "reached"), [("max 9\noom 1\noom_kill 2", True), ("max 9\noom 0\noom_kill 1", False)]
)
def test_a_memory_cap_takes_in_its_command_and_tells_its_own_kills_from_the_machines(tmp_path, events, reached):
    """A plain folder stands in for the kernel's, since few machines that run tests have a cgroup to spare."""
    cap = MemoryCap(tmp_path, 100 * MIB)
    (folder,) = tmp_path.glob("arena-bot-*")
    pid = subprocess.check_output(cap.around(["sh", "-c", "echo $$"]), text=True)
    assert ((folder / "cgroup.procs").read_text(), (folder / "memory.max").read_text()) == (pid, str(100 * MIB))
    (folder / "memory.events").write_text(events)
    assert cap.close() is reached


def test_a_cgroup_that_cannot_be_used_is_our_failure(tmp_path):
    with pytest.raises(HostFailure, match="cannot have a cgroup"):
        MemoryCap(tmp_path / "missing", 100 * MIB)


@pytest.mark.parametrize("kind", ["nfs4", "ext4"])
def test_a_data_folder_on_a_network_disk_gets_a_warning(tmp_path, monkeypatch, caplog, kind):
    mounts = [SimpleNamespace(mountpoint="/", fstype="nfs"), SimpleNamespace(mountpoint=str(tmp_path), fstype=kind)]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    Database(tmp_path / "data", create=True)
    assert ("network disk" in caplog.text) == (kind == "nfs4")
