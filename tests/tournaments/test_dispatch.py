"""Failures of our own, and suspensions."""

from concurrent.futures import Future
from contextlib import closing

import pytest

from arena_bots.house import house_bot
from arena_engine.rng import Rng
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.dispatch.pace import BLOCK_SECONDS, Pace
from arena_tournaments.dispatch.planned import PlannedJob
from arena_tournaments.dispatch.suspensions import Suspensions
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import BlockResult, Effort, unpack_replay
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.match import Match
from arena_tournaments.workers.workers import InProcess
from support.referee import Collected, kit_bot, plan_of, play


class Unreliable(InProcess):
    """Plays every block, and then loses those that `loses` picks."""

    def __init__(self, loses):
        super().__init__()
        self.loses = loses

    def submit(self, block):
        played = super().submit(block)
        if not self.loses(block):
            return played
        played.result()
        lost = Future()
        lost.set_exception(ConnectionError("the worker is gone"))
        return lost


def run(plan, workers, job=None):
    collected = Collected(plan)
    with closing(workers):
        drive(job(collected) if job else PlannedJob(plan, collected), workers)
    return collected


def test_a_lost_block_is_played_again_by_processes_that_have_not_seen_it(tmp_path):
    body = "assert (key := (turn.match_id, str(turn.view))) not in seen\nseen.add(key)"
    bots = (kit_bot(tmp_path, "elephant", body, "seen = set()"), "greedy", "random", "random")
    retried = run(plan_of(*bots, deals=4), Unreliable(lambda block: block.attempt < 2))
    assert not retried.faults
    assert retried.matches == play(*bots, deals=4).matches


def test_after_three_failures_just_the_bad_deal_is_void():
    played = run(
        plan_of("random", "greedy", deals=9), Unreliable(lambda block: any(d.number == 5 for d in block.deals))
    )
    assert [deal for deal, _ in played.voids] == [5]
    assert "the worker is gone" in played.voids[0][1]
    assert {match.deal for match in played.matches} == set(range(9)) - {5}


def test_a_bug_in_one_match_voids_its_deal_and_is_charged_to_nobody(monkeypatch):
    played_out = Match.played

    def buggy(match):
        assert (match.deal.number, match.rotation) != (2, 1), "our bug"
        return played_out(match)

    monkeypatch.setattr(Match, "played", buggy)
    played = run(plan_of("random", "greedy", deals=5), InProcess())
    assert [(deal, "our bug" in reason) for deal, reason in played.voids] == [(2, True)]
    assert len(played.matches) == 16
    assert not played.faults


def test_a_bot_suspended_in_one_game_is_tried_again_in_the_next(tmp_path):
    bot = kit_bot(tmp_path, "choosy", "if turn.game == 'tightrope': os._exit(1)")
    played = play(bot, "greedy", "random", "random", games=["tightrope", "take-that"], deals=6)
    kinds = {1: set(), 2: set()}
    for block, result in played.blocks:
        kinds[block.event] |= {fault.kind for match in result.matches for fault in match.faults}
    assert kinds == {1: {"crash", "forfeit"}, 2: set()}


@pytest.mark.parametrize("failed_starts", [4, 8])
def test_a_suspended_bot_is_retried_and_plays_on_once_it_works(tmp_path, failed_starts):
    (tmp_path / "starts").mkdir()
    setup = f"""
        if len(os.listdir({str(tmp_path / "starts")!r})) < {failed_starts}:
            time.sleep(0.5)
            os.mkdir(os.path.join({str(tmp_path / "starts")!r}, str(os.getpid())))
            sys.exit(1)
    """
    plan = plan_of(kit_bot(tmp_path, "recovering", setup=setup), "greedy", "random", "random", deals=5)

    def impatient(sink):
        job = PlannedJob(plan, sink)
        job.suspensions = Suspensions(first_wait=0)
        return job

    played = run(plan, InProcess(), impatient)
    assert any(block.on_probation for block, _ in played.blocks)
    assert played.kinds == {"no_start"}
    assert not any(match.faults for match in played.matches[-8:])


def deals_after(seconds, batches, moves, deals=1):
    """How many deals fill a block after one of `deals` that went like this."""
    entrants = {1: Entrant("bot", Kind.LOCAL, id=1)}
    deal = Deal(0, (1,))
    block = Block("run", 1, Key.new(), None, entrants, [deal] * deals, TimeLimits())
    pace = Pace()
    pace.learn(block, BlockResult("here", effort={1: Effort(seconds, moves)}, batches=batches, play_seconds=seconds))
    return round(BLOCK_SECONDS / pace.seconds(1, deal))


def test_blocks_grow_for_quick_bots_even_on_an_overloaded_machine_and_not_for_slow_ones():
    assert deals_after(0.5, batches=500, moves=500) == 100
    assert deals_after(6, batches=1000, moves=5000, deals=10) == 20
    assert deals_after(6, batches=500, moves=500) == 1


def test_blocks_with_full_batches_are_longer_for_quick_bots_only():
    assert deals_after(6, batches=1000, moves=50_000, deals=100) == 300
    assert deals_after(501, batches=1000, moves=50_000, deals=100) == 1


@pytest.mark.parametrize("runs_ahead", [False, True])
def test_a_job_that_runs_ahead_has_its_next_block_in_play_while_one_is_kept(runs_ahead):
    submitted, when_kept = [], []

    def job(sink):
        planned = PlannedJob(sink.plan, sink)
        planned.runs_ahead = runs_ahead
        sink.keep = lambda block, result: when_kept.append(len(submitted))
        return planned

    run(plan_of("random", "greedy", deals=4), Unreliable(submitted.append), job)
    assert when_kept[0] == 1 + runs_ahead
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
