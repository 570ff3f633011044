"""Knockouts among simulated bots."""

from dataclasses import replace

import numpy as np
import pytest

from arena_engine.errors import ArenaError
from arena_tournaments.schedules.knockout import MOST_SITTINGS
from support.races import Simulated, by_elo, made_up_plan


def knockout(elos, restarting=False, change=lambda plan: plan, **settings):
    """The bots are seeded in their order."""
    seeding = [f"bot{n:02}" for n in range(len(elos))]
    plan = change(made_up_plan(len(elos), schedule="knockout", seeding=seeding, **{"deals": 10, **settings}))
    return Simulated(plan, by_elo(elos), np.random.default_rng(0)).play(restarting)


def seeds(bots):
    return [bot.seed for bot in bots]


@pytest.mark.parametrize(("bots", "players"), [(2, 4), (4, 4), (5, 4), (7, 4), (21, 4), (11, 2), (10, 3), (13, 5)])
def test_the_better_half_goes_on_until_one_table_is_left(bots, players):
    bracket = knockout(
        [-1000 * n for n in range(bots)], players=players, games=["take-that" if players < 5 else "tightrope"]
    ).findings.bracket
    left = list(range(1, bots + 1))
    for stage in bracket:
        assert sorted(seeds(stage.byes) + [bot.seed for heat in stage.heats for bot in heat.bots]) == left
        assert seeds(stage.byes) == left[: len(stage.byes)]
        assert all(heat.go_on < len(heat.bots) <= players for heat in stage.heats)
        assert all(seeds(heat.bots[: heat.go_on]) == sorted(seeds(heat.bots))[: heat.go_on] for heat in stage.heats)
        left = sorted(seeds(stage.byes) + [bot.seed for heat in stage.heats for bot in heat.bots[: heat.go_on]])
    assert players % 2 or not any(stage.byes for stage in bracket[1:])
    assert bracket[-1].winner == "bot00"


def test_the_best_seeds_are_kept_apart():
    first = knockout([-1000 * n for n in range(8)]).findings.bracket[0]
    assert [seeds(heat.bots) for heat in first.heats] == [[1, 4, 5, 8], [2, 3, 6, 7]]


def test_only_a_table_that_is_too_close_gets_more_deals():
    first = knockout([900, 900, 900, 0, 0, 0, 0, -900]).findings.bracket[0]
    assert [(heat.deals, heat.close) for heat in first.heats] == [(10 * MOST_SITTINGS, True), (10, False)]


def test_more_deals_never_take_it_past_its_limit_or_leave_the_final_without():
    simulated = knockout([0] * 8, matches=200)
    assert len(simulated.results(simulated.plan.events[0]).deal) == 200
    assert simulated.findings.bracket[-1].winner
    with pytest.raises(ArenaError, match="3 tables need at least 12"):
        knockout([0] * 8, matches=11)


def test_where_only_the_loser_counts_a_hopeless_bot_sits_out_the_extra_deals():
    simulated = knockout([0, 400, -3000], games=["dealt"], top=1)
    assert [one[0].lineup for one in simulated.rounds[:2]] == [(1, 2, 3), (1, 2)]
    assert simulated.findings.bracket[-1].winner == "bot01"


def test_a_bot_that_sits_out_a_game_comes_after_those_that_play_them_all():
    def only_one_game(plan):
        return replace(plan, entrants={**plan.entrants, 1: replace(plan.entrants[1], games=("thirteen",))})

    (final,) = knockout([3000, 900, 0], change=only_one_game, games=["tightrope", "thirteen"]).findings.bracket
    assert seeds(final.heats[0].bots) == [2, 3, 1]


def test_a_schedule_that_is_made_anew_for_every_round_gives_the_same_bracket():
    elos = np.linspace(100, 0, 11)
    once, anew = (knockout(elos, restarting, games=["tightrope", "dealt"]) for restarting in (False, True))
    assert (once.rounds, once.findings) == (anew.rounds, anew.findings)


@pytest.mark.parametrize("settings", [{"owners": 5}, {"apart": ["bot00,bot01"]}])
def test_bots_that_may_not_meet_are_refused(settings):
    with pytest.raises(ArenaError, match="may not share a table"):
        made_up_plan(6, schedule="knockout", **settings)
