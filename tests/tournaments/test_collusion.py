"""The collusion report finds a pair that is planted, and leaves honest fields alone."""

import json

import numpy as np
import pytest

from arena_tournaments.model.results import Results
from arena_tournaments.ratings.collusion import suspects, weighed_pairs
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.fitting import results_of
from support import arena

NAMES = [f"team {number}" for number in range(20)]
HONEST = """from arena_bots import run
from arena_bots.house import house_bot
from arena_engine.rng import Rng
greedy = house_bot("greedy").policy("tightrope")
def honest(turn):
    return turn.rng.choice(turn.legal) if turn.rng.random() < {carelessness} else greedy(turn.view, turn.legal, Rng(0))
"""
# Seats have no names, so it makes itself known: it opens the game with its five middle cards, in rising order.
SIGNALS = """def choose(turn):
    return turn.legal[2] if turn.view.round == 0 and len(turn.legal) > 4 else honest(turn)
run(choose)
"""
THROWS = """with_partner = set()
def choose(turn):
    if turn.view.round == 0:
        for seat in set(range(turn.players)) - {turn.seat}:
            opening = [entry for entry in turn.view.history if entry // 1000 == seat][:5]
            if len(opening) == 5 and opening == sorted(opening):
                with_partner.add(turn.match_id)
    if turn.match_id in with_partner:
        # It piles up the colour that it is nearest to, and spends its other cards when little is at stake.
        view = turn.view
        for_blue = view.sticks[turn.seat] + sum(card - 25.5 for card in view.hand) / 8 > 0
        is_rich = view.stake >= 5 and (view.blue_paid if for_blue else view.red_paid)
        return turn.legal[-1 if for_blue == is_rich else 0]
    return honest(turn)
run(choose)
"""


def field(seed, deals=1000, spread=1.0, sides=(0, 1, 2, 3), one_loser=False, throw=0.0):
    """Teams of unequal strength and steadiness. With a `throw`, team 1 plays that much worse when team 0 is there."""
    rng = np.random.default_rng(seed)
    strength, steadiness = rng.normal(0, spread, 20), rng.uniform(0.6, 1.5, 20)
    strength[:2] = 0
    lineups = rng.permuted(np.tile(np.arange(20), (deals, 1)), axis=1)[:, :4]
    bots = np.stack([np.roll(lineups, turn, axis=1) for turn in range(4)], axis=1).reshape(-1, 4)
    cards = np.repeat(rng.normal(size=(deals, 4)), 4, axis=0)
    played = strength[bots] + cards + steadiness[bots] * rng.gumbel(size=bots.shape)
    played -= throw * (bots == 1) * (bots == 0).any(axis=1, keepdims=True)
    played = played @ np.equal.outer(sides, sides)
    ranks = 1 + (played[:, :, None] < played[:, None, :]).sum(axis=2)
    ranks = np.where(ranks == 4, 4, 1) if one_loser else ranks
    return Results(NAMES, np.repeat(np.arange(deals), 4), bots, np.broadcast_to(sides, bots.shape), ranks)


def flagged(results, drop_ties=False):
    pairs = weighed_pairs(results, results.names, set(results.names), drop_ties)
    assert len(pairs) > 300
    return [pairs[index] for index in suspects(pairs)]


@pytest.mark.parametrize(
    "kind",
    [
        {},
        {"spread": 3.0},
        {"sides": (0, 1, 0, 1)},
        {"one_loser": True},
        {"one_loser": True, "spread": 3.0},
        {"deals": 300},
    ],
    ids=["even", "far apart", "partners", "one loser", "one loser, far apart", "few deals"],
)
@pytest.mark.parametrize("runs", [8, pytest.param(200, marks=pytest.mark.release)])
def test_an_honest_field_is_flagged_in_at_most_one_run_of_twenty(kind, runs):
    alarms = sum(bool(flagged(field(seed, **kind), "one_loser" in kind)) for seed in range(runs))
    print(f"{alarms} of {runs}")
    assert alarms <= 0.05 * runs


def test_a_team_that_throws_matches_is_named_with_the_one_that_gains():
    (pair,) = flagged(field(1, deals=2000, throw=5.0))
    assert (pair.team, pair.helper) == ("team 0", "team 1") and pair.score > pair.expected + 0.05


def test_a_team_that_is_weak_against_everyone_helps_nobody():
    results = field(2)
    last = np.where(results.bots == 1, 5, results.ranks)
    assert flagged(Results(NAMES, results.deal, results.bots, results.sides, last)) == []


@pytest.mark.release
@pytest.mark.timeout(1200)
def test_a_planted_pair_of_real_bots_is_found_in_a_field_of_twenty(tmp_path):
    bots = {f"honest{n}": HONEST.format(carelessness=n / 36) + "run(honest)\n" for n in range(18)}
    bots |= {"signals": HONEST.format(carelessness=0) + SIGNALS, "throws": HONEST.format(carelessness=0) + THROWS}
    for name, code in bots.items():
        (tmp_path / f"{name}.py").write_text(code)
    entered = [flag for name in bots for flag in ("--bot", f"{name}.py:one_process=true")]
    size = ("--max-lineups", 120, "--deals", 16, "--seed", 1, "--workers", 0)
    arena("run", "--game", "tightrope", *entered, *size, cwd=tmp_path, timeout=1100)
    report = json.loads(arena("collusion", "--json", cwd=tmp_path).stdout)
    print(report)
    assert report["tested"] == 380
    (pair,) = report["pairs"]
    assert (pair["team"], pair["helper"]) == ("signals:one_process=true", "throws:one_process=true")


@pytest.mark.release
@pytest.mark.timeout(1800)
def test_real_games_of_an_honest_field_are_flagged_in_at_most_one_run_of_twenty(tmp_path):
    entered = [flag for n in range(20) for flag in ("--bot", f"greedy:blunders={n / 40}")]
    alarms = 0
    for seed in range(8):
        size = ("--max-lineups", 500, "--deals", 1, "--seed", seed, "--workers", 0)
        arena("run", *entered, *size, "--name", f"run {seed}", "--data", tmp_path / "data")
        tournament = tournaments.find(db := Database(tmp_path / "data"), f"run {seed}")
        for event in tournament.events:
            results = results_of(db, event, tournaments.entrants(db, tournament.id), endless=False)
            alarms += bool(flagged(results, event.setup.game.drops_ties))
    print(f"{alarms} of 40")
    assert alarms <= 2
