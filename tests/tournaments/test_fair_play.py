import os
import subprocess
import sys
import time
from collections import Counter

import pytest

from arena_engine import COMPILED
from arena_tournaments.referee.clock import Clock
from support.referee import is_alive, kit_bot, pids_in, play, script, spawner

HOUSE = ("greedy", "random", "random")
MIB = 1 << 20

REMEMBER = """
    if turn.view.round == 0 and len(turn.view.hand) == 9:
        assert tuple(turn.view.hand) not in hands, "I have held this hand before"
        hands.add(tuple(turn.view.hand))
        print("dealt", os.getpid(), turn.match_id, *turn.view.hand)
    assert seats.setdefault(turn.match_id, turn.seat) == turn.seat, "I have two seats"
"""


@pytest.mark.parametrize("memory", [None, 1 * MIB], ids=["all rotations at once", "one rotation at a time"])
def test_no_process_meets_a_deal_twice_or_holds_two_seats(tmp_path, memory):
    played = play(kit_bot(tmp_path, "elephant", REMEMBER, "hands, seats = set(), {}"), "random", deals=5, memory=memory)
    assert not played.faults
    deal_of = {played.plan.events[0].key.match_id(match.deal, match.rotation): match.deal for match in played.matches}
    seen = [line.split()[1:] for line in played.output.splitlines() if line.startswith("dealt ")]
    assert len(seen) == 5 * 4 * 2
    assert max(Counter((pid, deal_of[match]) for pid, match, *_ in seen).values()) == 1
    # The rotations did repeat the cards: each hand was held by the bot's two copies.
    assert set(Counter(tuple(hand) for _, _, *hand in seen).values()) == {2}
    if memory is None:
        assert len({pid for pid, *_ in seen}) == 8


def test_a_bot_is_told_its_results_and_not_the_servers_token(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", "secret")
    code = f"""
        import os
        from arena_bots import run
        assert "secret" not in os.environ.values()
        def note(result):
            open(os.path.join({str(tmp_path)!r}, result.match_id + ".result"), "w").write(str(list(result.ranks)))
        run(lambda turn: turn.legal[0], on_result=note)
    """
    played = play(script(tmp_path, "listener", code), *HOUSE)
    key = played.plan.events[0].key
    told = {path.stem: path.read_text() for path in tmp_path.glob("*.result")}
    assert told == {key.match_id(match.deal, match.rotation): str(match.ranks) for match in played.matches}


@pytest.mark.parametrize("body", ["", "os._exit(1)"], ids=["the run ends", "the bot dies"])
def test_nothing_that_a_bot_started_outlives_it(tmp_path, body):
    play(spawner(tmp_path, tmp_path / "pids", body), *HOUSE, deals=1)
    pids = pids_in(tmp_path / "pids")
    assert len(pids) == 12
    assert not any(map(is_alive, pids))


@pytest.fixture
def crowded_cores():
    """Two cores for this test and all that it starts, shared with four busy loops."""
    if sys.platform != "linux":
        pytest.skip("elsewhere a bot is charged plain wall time")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    spin = "import time\nend = time.time() + 200\nwhile time.time() < end: pass"
    loops = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(4)]
    yield
    for loop in loops:
        loop.kill()
        loop.wait()
    os.sched_setaffinity(0, cores)


def burner(folder, seconds, threads):
    """It uses `seconds` of CPU time for each move. Hashing lets threads run side by side."""
    setup = f"""
        import hashlib, threading
        def burn():
            end = time.thread_time() + {seconds / threads}
            while time.thread_time() < end:
                hashlib.sha256(bytes(20_000))
    """
    body = f"""
        began = time.monotonic()
        threads = [threading.Thread(target=burn) for _ in range({threads - 1})]
        for thread in threads: thread.start()
        burn()
        for thread in threads: thread.join()
        print("took", time.monotonic() - began)
    """
    return kit_bot(folder, "burner", body, setup)


CLOCK = {"move_time": 0.1, "bank": 0.2, "deals": 1, "players": 3}


def test_on_crowded_cores_half_the_time_is_in_time(tmp_path, crowded_cores):
    played = play(burner(tmp_path, 0.05, 1), "greedy", "random", **CLOCK)
    assert not played.faults
    effort = played.blocks[0][1].effort[1]
    assert effort.moves == 3 * 3 * 8
    took = sum(float(line.split()[1]) for line in played.output.splitlines() if line.startswith("took "))
    # It pays for its CPU time, and not for its wait for a core. A busier machine only widens that gap.
    assert 0.04 * effort.moves < effort.seconds < 0.75 * took


@pytest.mark.parametrize("threads", [1, 16])
def test_on_crowded_cores_twice_the_time_is_a_timeout(tmp_path, crowded_cores, threads):
    played = play(burner(tmp_path, 0.2, threads), "greedy", "random", **CLOCK)
    assert [fault.kind for fault in played.faults] == ["timeout"] * 3


PONDER = """
    import os, sys, time
    sys.stdin.read(1)
    end = time.process_time() + 0.5
    while time.process_time() < end:
        pass
    os.remove(sys.argv[1])
    sys.stdin.read()
"""


def test_a_child_that_thinks_out_of_turn_is_charged_to_its_bot(tmp_path):
    """With its first answer, each process sets its child thinking. The opponent does not move until all have done."""
    thinking = tmp_path / "thinking"
    thinking.mkdir()
    setup = f"""
        import subprocess
        flag, moves = os.path.join({str(thinking)!r}, str(os.getpid())), []
        command = [sys.executable, {script(tmp_path, "ponder", PONDER)!r}, flag]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
    """
    body = "if not moves: open(flag, 'w').close(); child.stdin.write(b'!'); moves.append(turn)"
    patient = kit_bot(tmp_path, "patient", f"while os.listdir({str(thinking)!r}): time.sleep(0.01)")
    played = play(kit_bot(tmp_path, "ponderer", body, setup), patient, "random", bank=120, deals=1, players=3)
    assert not played.faults
    assert played.blocks[0][1].effort[1].seconds > 3 * 0.45


def test_a_bot_is_not_charged_for_the_time_that_house_bots_think(tmp_path):
    """The bot's processes run one after another, so together they can owe no more than the time that was left over."""
    search = "search:sims=1500" if COMPILED else "search:sims=30"
    began, cpu_before = time.monotonic(), time.process_time()
    played = play(kit_bot(tmp_path, "prompt"), search, "random", deals=2, players=3, memory=1 * MIB)
    left_over = time.monotonic() - began - (time.process_time() - cpu_before)
    charged, thought = (sum(result.effort[id].seconds for _, result in played.blocks) for id in (1, 2))
    assert not played.faults
    assert 0 < charged < left_over + thought / 10


def test_a_running_clock_stands_still_while_the_referee_computes():
    began = time.monotonic()
    clock = Clock(move_time=60, bank=0)
    clock.start()
    end = time.thread_time() + 0.2
    while time.thread_time() < end:
        pass
    clock.settle()
    assert clock.take_spent() < time.monotonic() - began - 0.19
