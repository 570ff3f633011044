"""Real failures of the machine, which no bot may be charged for."""

import json
import os
import signal
import subprocess
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from arena_tournaments.dispatch import setbacks
from arena_tournaments.dispatch.dispatcher import CannotGoOn, drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.model.settings import TimeLimits, setups_for
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.schedules.trial import Trial
from arena_tournaments.workers.opening import InProcess
from arena_tournaments.workers.workers import Lane
from support import ARENA, arena, eventually, need
from support.programs import installed
from support.referee import Collected, is_alive, kit_bot, pids_in, plan_of, play, spawner
from support.shipping import write_files

pytestmark = pytest.mark.slow

HOUSE = ("greedy", "random", "random")


@pytest.fixture
def broken_sandbox(tmp_path, monkeypatch):
    """bubblewrap fails for as long as the file that this gives is there."""
    need("bwrap", "prlimit", "setpriv")
    flag = tmp_path / "broken"
    stand_in = f'#!/bin/sh\n[ -e {flag} ] && echo "bwrap: no namespace" && exit 1\nexec {installed("bwrap")} "$@"\n'
    write_files(tmp_path / "bin", {"bwrap": stand_in})
    (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    flag.touch()
    return flag


def test_a_sandbox_that_fails_charges_nobody_and_play_goes_on_when_it_works(tmp_path, broken_sandbox, caplog):
    bots = kit_bot(tmp_path, "honest"), *HOUSE
    job = Job(Collected(plan_of(*bots, deals=2)), Sandbox())
    with closing(InProcess()) as workers:
        drive(job, workers, lambda: job.setbacks.count == 2 and broken_sandbox.unlink(missing_ok=True))
    assert "a bot that is known to be good exited with status 1 before it connected: bwrap: no" in caplog.text
    assert job.schedule.matches == play(*bots, deals=2).matches


def test_a_trial_gives_no_verdict_while_the_sandbox_fails(tmp_path, broken_sandbox, monkeypatch):
    monkeypatch.setattr(setbacks, "LONGEST_REST", 0.01)
    bot = plan_of(kit_bot(tmp_path, "honest"), "greedy").entrants[1]
    trial = Trial(bot, setups_for(["take-that"], 2, {}), TimeLimits())
    with closing(InProcess()) as workers, pytest.raises(CannotGoOn, match="bwrap: no namespace"):
        drive(Job(trial, Sandbox()), workers)
    assert not trial.reports


def test_a_socket_that_a_cleaner_removes_is_made_again(tmp_path):
    setup = f"""
        if not os.path.exists({str(tmp_path / "cleaned")!r}):
            os.remove(os.environ["ARENA_BOT_ADDRESS"].removeprefix("unix://"))
            os.mkdir({str(tmp_path / "cleaned")!r})
    """
    played = play(kit_bot(tmp_path, "cleaner", setup=setup), "greedy", players=3, deals=2)
    assert (len(played.matches), played.faults) == (6, [])


@pytest.mark.parametrize(("promised", "is_ours"), [(None, True), ({"frobnicate"}, True), ({"node"}, False)])
def test_a_missing_program_is_ours_if_the_driver_has_it(tmp_path, promised, is_ours):
    write_files(tmp_path / "exotic", {"bot.toml": 'run = "frobnicate"'})
    bot = Entrant("exotic", Kind.LOCAL, str(tmp_path / "exotic"))
    block = Job(Trial(bot, setups_for(["take-that"], 2, {}), TimeLimits())).next_block(list(Lane), 1, ())
    with closing(InProcess()) as workers:
        played = workers.submit(replace(block, promised=promised), "local", Lane.URGENT)
        if is_ours:
            assert isinstance(played.exception(), HostFailure) and "frobnicate" in str(played.exception())
        else:
            assert {fault.kind for match in played.result().matches for fault in match.faults} == {"no_start"}


@pytest.mark.parametrize("when", ["loading", "thinking"])
def test_a_pause_of_the_whole_machine_costs_no_fault_and_no_time(tmp_path, when):
    """The bot stands still at that point until the test has paused and woken everything."""
    reached, woken = tmp_path / "reached", tmp_path / "woken"
    wait = (
        f"os.close(os.open({str(reached)!r}, os.O_CREAT))\nwhile not os.path.exists({str(woken)!r}): time.sleep(0.01)"
    )
    bot = kit_bot(tmp_path, "patient", **{"setup" if when == "loading" else "body": wait})
    flags = "--game take-that --players 2 --bot greedy --deals 1 --workers 0 --start-time 3 --move-time 1 --bank 2"
    command = [*ARENA, "run", "--bot", bot, *flags.split()]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as run:
        eventually(reached.exists)
        everyone = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
        for process in everyone:
            process.send_signal(signal.SIGSTOP)
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(5)
        woken.touch()
        for process in everyone:
            process.send_signal(signal.SIGCONT)
    assert run.returncode == 0
    (table,) = json.loads(arena("ratings", "--json", cwd=tmp_path).stdout)["tables"]
    (row,) = (row for row in table["rows"] if row["bot"] == "patient")
    assert row["faults"] == 0
    # Its two processes make some seventy moves, so ten paused seconds would show as over 100 ms a move.
    assert row["seconds_per_move"] < 0.05


def test_a_stopped_job_frees_its_worker_and_ends_its_bots(tmp_path):
    job = Job(Collected(plan_of(spawner(tmp_path, tmp_path / "pids", "time.sleep(600)"), *HOUSE, move_time=600)))
    with closing(InProcess()) as workers:
        drive(job, workers, lambda: len(pids_in(tmp_path / "pids")) == 12 and job.stop())
        eventually(lambda: not any(map(is_alive, pids_in(tmp_path / "pids"))))
        quick = Job(Collected(plan_of("greedy", "random")))
        drive(quick, workers)
    assert len(quick.schedule.matches) == 8
