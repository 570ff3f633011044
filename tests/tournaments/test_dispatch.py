"""Failures of our own, and suspensions."""

from concurrent.futures import Future
from contextlib import closing

import pytest

from arena_bots.house import house_bot
from arena_engine.rng import Rng
from arena_tournaments.dispatch import setbacks
from arena_tournaments.dispatch.dispatcher import CannotGoOn, Dispatcher, drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.dispatch.pace import BLOCK_SECONDS, Pace
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import BlockResult, Effort, unpack_replay
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.match import Match
from arena_tournaments.workers.opening import InProcess
from support.referee import Collected, is_alive, kit_bot, pids_in, plan_of, play

pytestmark = pytest.mark.slow


class Unreliable(InProcess):
    """Plays every block, and then loses those that `loses` picks."""

    def __init__(self, loses, nodes=("local",)):
        super().__init__()
        self.loses, self.limit, self.names = loses, len(nodes), nodes

    def nodes(self):
        return dict.fromkeys(self.names, 1)

    def submit(self, block, node, lane):
        played = super().submit(block, node, lane)
        if not self.loses(block, node):
            return played
        played.result()
        lost = Future()
        lost.set_exception(ConnectionError("the worker is gone"))
        return lost


@pytest.fixture
def short_rests(monkeypatch):
    monkeypatch.setattr(setbacks, "LONGEST_REST", 0.01)


def run(collected, workers):
    with closing(workers):
        drive(Job(collected), workers)
    return collected


def test_a_lost_block_is_played_again_by_processes_that_have_not_seen_it(tmp_path, short_rests):
    body = "assert (key := (turn.match_id, str(turn.view))) not in seen\nseen.add(key)"
    bots = (kit_bot(tmp_path, "elephant", body, "seen = set()"), "greedy")
    duel = {"games": ["take-that"], "players": 2, "deals": 2}
    retried = run(Collected(plan_of(*bots, **duel)), Unreliable(lambda block, _: block.attempt < 3))
    assert not retried.faults
    assert retried.matches == play(*bots, **duel).matches


def test_a_deal_that_always_fails_holds_up_no_other_and_the_run_says_why_it_stops(short_rests):
    played = Collected(plan_of("random", "greedy", deals=9))
    with pytest.raises(CannotGoOn, match="through no bot's fault: ConnectionError: the worker is gone"):
        run(played, Unreliable(lambda block, _: any(deal.number == 5 for deal in block.deals)))
    assert {match.deal for match in played.matches} == set(range(9)) - {5}


def test_a_bug_in_one_match_leaves_its_deal_unplayed_and_is_charged_to_nobody(monkeypatch, short_rests):
    played_out = Match.played

    def buggy(match):
        assert (match.deal.number, match.rotation) != (2, 1), "our bug"
        return played_out(match)

    monkeypatch.setattr(Match, "played", buggy)
    played = Collected(plan_of("random", "greedy", deals=5))
    with pytest.raises(CannotGoOn) as stopped:
        run(played, InProcess())
    assert "Traceback" in stopped.value.output and "our bug" in stopped.value.output
    assert len(played.matches) == 16
    assert not played.faults


def test_a_node_that_fails_everything_is_set_aside_and_costs_no_deal():
    plan = plan_of("random", "greedy", deals=12)
    played = run(Collected(plan), Unreliable(lambda _, node: node == "bad", nodes=("bad", "good")))
    assert played.matches == play("random", "greedy", deals=12).matches


def test_a_node_that_was_set_aside_is_reported_and_used_again(caplog):
    nodes = []
    flaky = Unreliable(lambda _, node: nodes.append(node) or len(nodes) <= 3)
    assert len(run(Collected(plan_of("random", "greedy", deals=3)), flaky).matches) == 12
    assert caplog.text.count("Node local is set aside") == 1
    assert caplog.text.count("Node local works again") == 1


def test_an_exception_in_one_job_stops_no_other():
    broken, sound = (Job(Collected(plan_of("random", "greedy", deals=3))) for _ in range(2))
    broken.schedule.observe = lambda block, result: 1 / 0
    with closing(InProcess()) as workers:
        dispatcher = Dispatcher(workers)
        dispatcher.jobs += [broken, sound]
        while dispatcher.jobs:
            dispatcher.step()
    assert isinstance(broken.error, ZeroDivisionError)
    assert (sound.error, len(sound.schedule.matches)) == (None, 12)


def test_a_job_ends_the_idle_processes_of_finished_jobs_and_of_no_other(tmp_path):
    def job(name):
        (pids := tmp_path / name).mkdir()
        bot = kit_bot(tmp_path, name, setup=f"open(os.path.join({str(pids)!r}, str(os.getpid())), 'w')")
        return Job(Collected(plan_of(bot, "random", games=["take-that", "thirteen"], players=2)))

    with closing(InProcess()) as workers:
        drive(job("earlier"), workers)
        dispatcher = Dispatcher(workers)
        dispatcher.jobs += [job("one"), job("other")]
        while dispatcher.jobs:
            dispatcher.step()
        assert list(map(is_alive, pids_in(tmp_path / "earlier"))) == [False, False]
    assert len(pids_in(tmp_path / "one")) == len(pids_in(tmp_path / "other")) == 2


def test_a_bot_suspended_in_one_game_is_tried_again_in_the_next(tmp_path):
    bot = kit_bot(tmp_path, "choosy", "if turn.game == 'tightrope': os._exit(1)")
    played = play(bot, "greedy", "random", players=3, games=["tightrope", "take-that"], deals=6)
    kinds = {1: set(), 2: set()}
    for block, result in played.blocks:
        kinds[block.event] |= {fault.kind for match in result.matches for fault in match.faults}
    assert any(result.suspended for _, result in played.blocks)
    assert "crash" in kinds[1] and kinds[2] == set()


def test_a_few_seconds_of_a_bots_own_trouble_cost_it_a_few_deals_of_a_quick_tournament(tmp_path):
    setup = f"""
        first = {str(tmp_path / "first")!r}
        os.close(os.open(first, os.O_CREAT))
        if time.time() < os.path.getmtime(first) + 4:
            sys.exit(1)
    """
    played = play(kit_bot(tmp_path, "recovering", setup=setup), "greedy", "random", "random", deals=200)
    assert len(played.matches) == 800
    assert len({match.deal for match in played.matches if match.faults}) <= 6
    assert not any(match.faults for match in played.matches[-400:])


def test_a_bot_suspended_amid_a_large_block_does_not_forfeit_the_rest_of_it(tmp_path):
    body = f"""
        turns.append(turn)
        trouble = {str(tmp_path / "trouble")!r}
        if len(turns) == 500:
            os.close(os.open(trouble, os.O_CREAT))
        if os.path.exists(trouble) and not os.path.exists(trouble + " is over"):
            os._exit(1)
    """
    played = Collected(
        plan_of(kit_bot(tmp_path, "stumbling", body, "turns = []"), "greedy", "random", "random", deals=300)
    )
    with closing(InProcess()) as workers:
        job = Job(played)
        drive(job, workers, lambda: job.is_suspended(1) and (tmp_path / "trouble is over").touch())
    assert any(result.put_off for _, result in played.blocks)
    assert len(played.matches) == 1200
    assert "crash" in played.kinds
    assert len({match.deal for match in played.matches if match.faults}) <= 20


def deals_after(seconds, batches, moves, deals=1, thinking=None):
    """How many deals fill a block after one of `deals` that went like this."""
    entrants = {1: Entrant("bot", Kind.LOCAL, id=1)}
    deal = Deal(0, (1,))
    block = Block("run", 1, Key.new(), None, entrants, [deal] * deals, TimeLimits())
    pace = Pace()
    effort = Effort(thinking or seconds, moves)
    pace.learn(block, BlockResult("here", effort={1: effort}, batches=batches, play_seconds=seconds))
    return round(BLOCK_SECONDS / pace.seconds(1, deal.seats))


def test_blocks_grow_for_quick_bots_even_on_an_overloaded_machine_and_not_for_slow_ones():
    assert deals_after(0.5, batches=500, moves=500) == 300
    assert deals_after(6, batches=1000, moves=5000, deals=10, thinking=1) == 150
    assert deals_after(6, batches=500, moves=500) == 1


def test_blocks_with_full_batches_are_longer_for_quick_bots_only():
    assert deals_after(6, batches=1000, moves=50_000, deals=100) == 300
    assert deals_after(501, batches=1000, moves=50_000, deals=100) == 1


def test_the_next_block_is_in_play_while_one_is_kept():
    submitted, when_kept = [], []
    collected = Collected(plan_of("random", "greedy", deals=4))
    collected.observe = lambda block, result: when_kept.append(len(submitted)) or True
    run(collected, Unreliable(lambda block, _: submitted.append(block)))
    assert when_kept[0] == 2
    assert len(when_kept) == len(submitted)


def test_the_referees_random_makes_the_moves_of_its_policy_and_they_are_counted():
    played = play("random", "random", games=["dealt"], deals=2)
    (event,), choose, choices = played.plan.events, house_bot("random").policy("dealt"), 0
    for match in played.matches:
        state = event.setup.new_game(event.key.deal_seed(match.deal))
        rngs = [Rng(event.key.house_seed(match.deal, match.rotation), seat) for seat in range(4)]
        for move in unpack_replay(match.replay)[1]:
            if len(legal := state.legal_moves()) > 1:
                assert move == choose(state.view(state.seat()), legal, rngs[state.seat()])
                choices += 1
            state.apply(move)
        assert state.is_over()
    assert choices == sum(effort.moves for _, result in played.blocks for effort in result.effort.values()) > 0
