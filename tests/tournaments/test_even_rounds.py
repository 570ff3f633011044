"""A round robin that is stopped, limited or extended."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from arena_engine.errors import ArenaError
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.job import Job
from arena_tournaments.model.entrants import Kind
from arena_tournaments.model.matches import BlockResult, PlayedMatch
from arena_tournaments.schedules.round_robin import RoundRobin
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import Recorder
from arena_tournaments.workers.workers import Lane
from support.races import Simulated, by_elo, made_up_plan

pytestmark = pytest.mark.slow

GAMES = ["tightrope", "take-that", "thirteen"]


def blocks_as_they_finish(job, workers, seconds_a_deal):
    """Blocks take as long as their deals, give or take half, so they come back out of order."""
    rng, now, in_play = random.Random(1), 0.0, []
    while not job.is_finished():
        while len(in_play) < workers and (block := job.next_block({Lane.WORKER}, workers, ())):
            took = len(block.deals) * seconds_a_deal(block.event) * rng.uniform(0.5, 1.5)
            in_play.append((now + took, took, block))
        if in_play:
            now, took, block = in_play.pop(min(range(len(in_play)), key=lambda at: in_play[at][0]))
            matches = [
                PlayedMatch(deal.number, turn, deal.seats, [0] * 4, [1] * 4, [], b"")
                for deal in block.deals
                for turn in range(4)
            ]
            result = BlockResult("node", matches, play_seconds=took)
            job.played(block, result)
            job.keep(block, result)
            yield block


def with_programs(plan):
    return replace(plan, entrants={id: replace(bot, kind=Kind.LOCAL) for id, bot in plan.entrants.items()})


@pytest.mark.parametrize(
    ("bots", "deals", "workers", "programs"),
    [
        (4, 300, 2, False),
        (5, 100, 2, False),
        (7, 30, 16, False),
        (40, 6, 2, False),
        (6, 30, 4, True),
        (40, 4, 16, True),
    ],
)
def test_after_its_first_round_every_bot_in_every_game_is_within_a_fifth_of_one_number(bots, deals, workers, programs):
    plan = made_up_plan(bots, games=GAMES, deals=deals)
    job = Job(RoundRobin(with_programs(plan) if programs else plan))
    had = Counter({(event.id, bot): 0 for event in plan.events for bot in plan.entrants})
    numbers, worst = set(), []
    for block in blocks_as_they_finish(job, workers, lambda event: (20 if programs else 0.001) * event**2):
        had.update((block.event, bot) for deal in block.deals for bot in deal.seats)
        numbers |= {(block.event, deal.number) for deal in block.deals}
        if all((each.event, number) in numbers for each in job.rounds[0] for number in each.numbers):
            worst.append((max(had.values()) - min(had.values())) / (max(had.values()) + min(had.values())))
    assert len(worst) > 10
    assert max(worst) <= 0.2
    assert len(numbers) == plan.matches // 4 == had.total() // 4


def test_quick_programs_get_few_and_fat_blocks():
    job = Job(RoundRobin(with_programs(made_up_plan(4, games=GAMES, deals=1500))))
    sizes = [len(block.deals) for block in blocks_as_they_finish(job, 2, lambda event: 0.005)]
    assert len(sizes) <= 7 * len(GAMES)


@pytest.mark.parametrize(("bots", "deals"), [(4, 1500), (7, 60)])
def test_those_fat_blocks_are_stored_a_round_at_a_time(tmp_path, bots, deals):
    db = Database(tmp_path, create=True)
    tournament = running.start(db, made_up_plan(bots, games=GAMES, deals=deals), None, "cup")
    job = Job(RoundRobin(with_programs(tournaments.load_plan(db, tournament))), recorder=Recorder(db, tournament))
    gaps = []
    for _ in blocks_as_they_finish(job, 2, lambda event: 0.005 * event):
        had = [row[0] for row in db.connection.execute("SELECT deals FROM tallies")]
        if sum(had) >= 4 * sum(fixture.deals for fixture in job.rounds[0]):
            gaps.append((max(had) - min(had)) / (max(had) + min(had)))
    assert len(gaps) > 5
    assert max(gaps) <= 0.2
    assert tournaments.matches_played(db, tournament.id) == tournament.matches_planned


@pytest.mark.parametrize("bots", [3, 6, 20])
def test_a_line_ups_deals_are_numbered_together_as_in_the_first_release(bots):
    plan = made_up_plan(bots, deals=7)
    (event,) = plan.events
    rounds = Simulated(plan, by_elo([0] * bots), np.random.default_rng(0)).play().rounds
    found = {n: (each.lineup, each.earlier + n - each.first) for one in rounds for each in one for n in each.numbers}
    assert found == {number: (event.lineups[number // 7], number % 7) for number in range(event.deals)}


def deals_of(plan, elos, workers=1, restarting=False):
    simulated = Simulated(plan, by_elo(elos), np.random.default_rng(0))
    simulated.workers = workers
    rounds = simulated.play(restarting).rounds
    deals = [plan.event(each.event).deal(each, number) for one in rounds for each in one for number in each.numbers]
    assert len({deal.number for deal in deals}) == len(deals)
    return sorted(deals)


@pytest.mark.parametrize(("bots", "game"), [(6, "tightrope"), (3, "dealt")])
def test_a_limit_on_matches_gives_whole_deals_and_the_same_ones_however_the_rounds_fall(bots, game):
    plan, elos = made_up_plan(bots, games=[game], matches=8003), [-2000] + [0] * (bots - 1)
    deals = deals_of(plan, elos)
    assert len(deals) == 2000
    assert deals == deals_of(plan, elos, workers=50) == deals_of(plan, elos, restarting=True)


def test_a_limit_leaves_a_given_number_of_deals_as_the_cap():
    assert len(deals_of(made_up_plan(5, deals=3, matches=1000), [0] * 5)) == 15
    with pytest.raises(ArenaError, match="less than one deal"):
        made_up_plan(5, matches=3)


def test_bots_beside_those_that_always_lose_get_run_offs_until_all_are_measured():
    deals = deals_of(made_up_plan(4, games=["dealt"], deals=30), [-3000, -1200, 0, 100])
    assert Counter(frozenset(deal.seats) for deal in deals) == dict.fromkeys(
        map(frozenset, ([1, 2, 3, 4], [2, 3, 4], [3, 4])), 30
    )


@pytest.mark.parametrize(("game", "elos"), [("dealt", [0, 50, 100, 150]), ("tightrope", [-3000, 0, 0, 0])])
def test_no_run_off_is_played_where_nothing_is_blurred(game, elos):
    assert len(deals_of(made_up_plan(4, games=[game], deals=30), elos)) == 30


@pytest.mark.parametrize("bots", [3, 4, 6, 40])
@pytest.mark.parametrize("schedule", ["round-robin", "race"])
def test_bots_that_are_kept_apart_never_meet_and_all_play(bots, schedule):
    plan = made_up_plan(bots, schedule=schedule, matches=1000, apart=["bot00,bot01"])
    deals = deals_of(plan, [300, 300] + [0] * (bots - 2))
    assert not any({1, 2} <= set(deal.seats) for deal in deals)
    assert {bot for deal in deals for bot in deal.seats} == set(plan.entrants)
