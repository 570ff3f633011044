"""Races against simulated bots. `pytest -m release -s` prints the figures of the manual."""

from contextlib import closing
from itertools import combinations

import numpy as np
import pytest

from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.ratings.fit import ELO_PER_UNIT
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tables import current_tables
from arena_tournaments.workers.opening import InProcess
from support.races import Simulated, by_elo, made_up_plan, podium
from support.referee import plan_of


def trials(fields, **settings):
    """How often the podium is right, how often intervals cover the gaps among the true one, and the mean sureness."""
    plan, right, covered, sure, matches = made_up_plan(40, **settings), [], [], [], []
    for field in range(fields):
        rng = np.random.default_rng(field)
        elos = rng.normal(0, 150, 40)
        simulated = Simulated(plan, by_elo(elos), rng).play()
        ratings = simulated.ratings()
        right.append(podium(ratings.elo) == podium(elos))
        matches.append(ratings.deals.sum())
        for a, b in combinations(podium(elos), 2):
            covered.append(abs(ratings.elo[a] - ratings.elo[b] - elos[a] + elos[b]) <= ratings.gap_error(a, b))
        for chances in simulated.findings.chances.values():
            for place, (bot, true) in enumerate(zip(podium(ratings.elo), podium(elos), strict=True)):
                sure.append((chances[f"bot{bot:02}"][place], bot == true))
    print(settings, "right", np.mean(right), "covered", np.mean(covered), "matches", np.mean(matches))
    if sure:
        print("places: said", np.mean(sure, axis=0)[0], "were right", np.mean(sure, axis=0)[1])
    return np.mean(right), np.mean(covered), sure


@pytest.mark.release
def test_a_race_does_as_well_as_a_round_robin_of_ten_times_its_matches_with_honest_errors():
    right, covered, sure = trials(300, schedule="race", matches=4000)
    assert right >= trials(300, matches=20_000)[0]
    assert right >= trials(300, matches=40_000)[0] - 0.02
    assert 0.92 <= covered <= 0.98
    said, were = np.mean(sure, axis=0)
    assert were == pytest.approx(said, abs=0.04)


@pytest.mark.release
def test_on_real_games_a_race_does_as_well_as_a_round_robin_of_three_times_its_matches(tmp_path):
    bots, right = [f"greedy:blunders={n / 40}" for n in range(40)], {"race": 0, "round-robin": 0}
    for seed in range(30):
        for schedule, matches in (("race", 2000), ("round-robin", 6000)):
            db = Database(tmp_path / f"{schedule}{seed}", create=True)
            plan = plan_of(*bots, games=["take-that"], deals=None, seed=seed, schedule=schedule, matches=matches)
            with closing(InProcess()) as workers:
                drive(running.remaining_job(db, running.start(db, plan, "cup", "cup"), None), workers)
            (table,) = current_tables(db, tournaments.find(db, "cup"))
            right[schedule] += [row.bot for row in table.rows[:3]] == bots[:3]
        print(seed + 1, "seeds:", right, flush=True)
    assert right["race"] >= right["round-robin"]


def test_a_race_beats_a_round_robin_of_as_many_matches():
    right, covered, _ = trials(15, schedule="race", matches=4000)
    assert round(15 * right) >= round(15 * trials(15, matches=4000)[0]) + 3
    assert covered >= 0.85


def race(elos, form=None, seed=0, restarting=False, **settings):
    plan = made_up_plan(len(elos), schedule="race", **settings)
    return Simulated(plan, form or by_elo(elos), np.random.default_rng(seed)).play(restarting)


def test_it_ends_when_the_top_places_are_settled_and_says_how_sure_they_are():
    simulated = race([900, 700, 500, *[0] * 9], matches=100_000)
    assert simulated.ratings().deals.sum() < 2000
    chances = simulated.findings.chances[1]
    assert all(chances[f"bot{place:02}"][place] >= 0.99 for place in range(3))


def test_its_matches_go_to_the_places_in_doubt_and_no_bot_stays_provisional():
    deals = race([600, 600, 600, 600, *[0] * 16], matches=4000).ratings().deals
    assert deals[:4].min() > 8 * deals[4:].max()
    assert deals.min() >= 10


def test_the_overall_places_keep_a_game_going_whose_own_top_is_settled():
    # Each game has a clear winner, but the overall one depends on second place in the first.
    elos = {1: [900, 300, 300, 0, 0], 2: [0, 900, 600, 300, 150], 3: [0, 600, 900, 300, 150]}
    games = ["tightrope", "thirteen", "take-that"]
    simulated = race(
        [0] * 5, lambda event, bots: by_elo(elos[event.id])(event, bots), 1, games=games, top=1, matches=2000
    )
    first, second, _ = (len(simulated.results(event).deal) for event in simulated.plan.events)
    assert first == 2000 > 2 * second
    overall = simulated.findings.overall_chances
    assert overall["bot01"][0] + overall["bot02"][0] == pytest.approx(1, abs=0.02)


def test_a_schedule_that_is_made_anew_for_every_round_chooses_the_same():
    elos, settings = np.linspace(0, 200, 10), {"games": ["tightrope", "dealt"], "matches": 1200}
    assert race(elos, **settings).rounds == race(elos, restarting=True, **settings).rounds


def test_two_bots_of_one_owner_never_meet():
    plan = made_up_plan(12, owners=6, schedule="race", matches=2000)
    rounds = Simulated(plan, by_elo([300, 0, 0, 0, 0, 0] * 2), np.random.default_rng(0)).play().rounds
    assert {len({plan.entrants[id].owner for id in each.lineup}) for one in rounds for each in one} == {4}


def test_a_bot_that_always_loses_does_not_keep_the_others_from_being_told_apart():
    simulated = race([200, 0, -3000], games=["dealt"], top=1, matches=4000)
    assert simulated.findings.chances[1]["bot00"][0] >= 0.99


def cycle(elos):
    """Of the three best, who are otherwise even, each is 200 Elo better at a table with the next."""

    def form(event, bots):
        prey_is_there = ((bots[:, :, None] + 1) % 3 == bots[:, None, :]).any(axis=2)
        return (np.asarray(elos)[bots] + 200 * ((bots < 3) & prey_is_there)) / ELO_PER_UNIT

    return form


def bully(elos):
    """Bot 3 gains 400 Elo at a table that has none of the three best."""

    def form(event, bots):
        return (np.asarray(elos)[bots] + 400 * ((bots == 3) & (bots >= 3).all(axis=1, keepdims=True))) / ELO_PER_UNIT

    return form


@pytest.mark.parametrize("fields", [3, pytest.param(50, marks=pytest.mark.release)])
def test_where_strength_is_not_one_number_a_race_goes_by_the_matches_among_the_best(fields):
    found = {
        "cycle on the podium": [],
        "cycle settled": [],
        "bully placed in a race": [],
        "bully placed in a round robin": [],
    }
    for field in range(fields):
        rest = np.random.default_rng(field).normal(0, 60, 17)
        elos = [350, 350, 350, *rest]
        simulated = race(elos, cycle(elos), field, matches=4000)
        found["cycle on the podium"].append(set(podium(simulated.ratings().elo)) == {0, 1, 2})
        found["cycle settled"].append(simulated.ratings().deals.sum() < 4000)
        elos = [350, 320, 290, 200, *rest[1:]]
        found["bully placed in a race"].append(3 in podium(race(elos, bully(elos), field, matches=4000).ratings().elo))
        even = Simulated(made_up_plan(20, matches=4000), bully(elos), np.random.default_rng(field)).play()
        found["bully placed in a round robin"].append(3 in podium(even.ratings().elo))
    shares = {name: np.mean(each) for name, each in found.items()}
    print(shares)
    assert shares["cycle on the podium"] == 1
    assert shares["cycle settled"] <= 0.1
    assert shares["bully placed in a race"] < shares["bully placed in a round robin"]
