import json
import math
import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import optimize, stats

from arena_engine.errors import ArenaError
from arena_tournaments.model.results import BotDetails, Results
from arena_tournaments.ratings import fit
from arena_tournaments.ratings.build import HEAD_TO_HEAD_ROWS
from arena_tournaments.ratings.report import tables_csv, tables_json
from arena_tournaments.ratings.standing import overall_standing
from arena_tournaments.ratings.table import Table
from support import FULL
from support.ratings import by_bot, rate, results_of, simulate

ELOS = [1350, 1450, 1500, 1550, 1650]


def by_the_formulas(results, drop_ties):
    """The fit and its errors as the manual writes them, one pair at a time."""
    size, precision = len(results.names), (fit.ELO_PER_UNIT / 1000) ** 2
    rows = []
    for deal, bots, sides, ranks in zip(results.deal, results.bots, results.sides, results.ranks, strict=True):
        teams = [(sides == side) & (bots >= 0) for side in set(sides[bots >= 0])]
        for a, b in combinations(teams, 2):
            y = (1 + np.sign(ranks[b][0] - ranks[a][0])) / 2
            if not (drop_ties and y == 0.5):
                x = np.eye(size)[bots[a]].mean(axis=0) - np.eye(size)[bots[b]].mean(axis=0)
                rows.append((deal, x, y, 2 / len(teams)))
    deal, x, y, w = map(np.array, zip(*rows, strict=True))
    theta = optimize.root(lambda t: x.T @ (w * (y - 1 / (1 + np.exp(-x @ t)))) - precision * t, np.zeros(size)).x
    p = 1 / (1 + np.exp(-x @ theta))
    u = [x.T @ ((deal == g) * w * (y - p)) for g in set(deal)]
    h = [x.T * ((deal == g) * w * p * (1 - p)) @ x for g in set(deal)]
    inverse = np.linalg.inv(sum(h) + precision * np.eye(size))
    middle = sum(np.outer(g, g) for g in u) + sum(g @ inverse @ g for g in h) + precision * np.eye(size)
    expected = {}
    for bot, c in enumerate(np.eye(size) - 1 / size):
        t = stats.t.ppf(0.975, len(set(results.deal[(results.bots == bot).any(axis=1)])))
        error = fit.ELO_PER_UNIT * t * math.sqrt(c @ inverse @ middle @ inverse @ c)
        expected[results.names[bot]] = pytest.approx((1500 + fit.ELO_PER_UNIT * theta[bot], error), abs=0.002)
    return expected


@pytest.mark.parametrize("drop_ties", [False, True])
@pytest.mark.parametrize("sides", [(0, 1, 2, 3, 4, 5), (0, 1, 0, 1, 0, 1), (0, 0, 1, 2, 2, 2)])
def test_the_fit_follows_its_formulas_with_teams_copies_ties_and_mixed_sizes(sides, drop_ties, monkeypatch):
    monkeypatch.setattr(fit, "_PAIRS_AT_ONCE", 23)
    monkeypatch.setattr(fit, "_CELLS_AT_ONCE", 100)
    rng = np.random.default_rng(1)
    bots = rng.integers(7, size=(60, 6))
    bots[np.arange(6) >= rng.integers(3, 7, size=(60, 1))] = -1
    ranks = rng.integers(1, 4, size=(60, 6))[:, sides]
    results = Results(list("gfedcba"), rng.integers(25, size=60) * 10**15, bots, np.tile(sides, (60, 1)), ranks)
    found = {row.bot: (row.elo, row.error) for row in rate(results, drop_ties=drop_ties).rows}
    assert found == by_the_formulas(results, drop_ties)


def test_odds_of_ten_to_one_are_400_elo():
    table = rate(results_of(*["ada:1 bob:2"] * 10, "ada:2 bob:1"), prior=1e6)
    assert [(row.bot, row.elo) for row in table.rows] == [("ada", 1700), ("bob", 1300)]


@pytest.mark.parametrize(("shared_luck", "one_loser"), [("seat", False), ("bot", False), ("bot", True)])
def test_95_percent_intervals_cover_the_truth_93_to_98_percent_of_the_time(shared_luck, one_loser):
    rng = np.random.default_rng(2)
    covered = []
    for _ in range(2000 if FULL else 200):
        rows = by_bot(rate(simulate(rng, ELOS, 200, 4, shared_luck, one_loser), drop_ties=one_loser))
        covered += [abs(rows[f"bot{bot}"].elo - elo) <= rows[f"bot{bot}"].error for bot, elo in enumerate(ELOS)]
    assert 0.93 <= np.mean(covered) <= 0.98


def test_repeating_a_deal_does_not_pass_for_new_evidence():
    matches = ["ada:1 bob:2", "ada:2 bob:1"] * 50
    once = rate(results_of(*matches)).rows[0].error
    same_deals = rate(results_of(*matches * 4, deals=[*range(100)] * 4)).rows[0].error
    new_deals = rate(results_of(*matches * 4)).rows[0].error
    assert same_deals == pytest.approx(once, rel=0.02)
    assert new_deals == pytest.approx(once / 2, rel=0.03)


def test_the_order_of_matches_and_of_names_changes_nothing():
    rng = np.random.default_rng(3)
    results = simulate(rng, ELOS, 50)
    order = rng.permutation(len(results.deal))
    shuffled = Results(
        results.names[::-1], 99 - results.deal[order], 4 - results.bots[order], results.sides, results.ranks[order]
    )
    assert rate(shuffled) == rate(results)


@pytest.mark.parametrize("prior", [1, 1000, 1e6])
@pytest.mark.parametrize("drop_ties", [False, True])
@pytest.mark.parametrize(
    "matches",
    [
        ["a:1 b:2"],
        ["a:1 b:2"] * 5000,
        ["a:1 b:2 c:3 d:4"] * 50,
        ["a:1 b:1 c:1"] * 20,
        ["a:1 a:2"],
        ["a:1 b:2", "c:1 d:1"],
    ],
)
def test_extreme_results_give_finite_ratings_and_errors_above_zero(matches, drop_ties, prior):
    table = rate(results_of(*matches), drop_ties=drop_ties, prior=prior)
    assert all(math.isfinite(row.elo) and 0 < row.error < math.inf for row in table.rows)
    assert np.mean([row.elo for row in table.rows]) == pytest.approx(1500, abs=0.01)


def test_one_match_settles_nothing():
    winner, loser = rate(results_of("ada:1 bob:2")).rows
    assert winner.elo > loser.elo
    assert winner.provisional
    assert winner.clear_of_next is False


def test_a_bot_that_always_wins_is_clear_of_the_next():
    assert [row.clear_of_next for row in rate(results_of(*["ada:1 bob:2"] * 200)).rows] == [True, None]


def test_ties_are_evidence_of_equality_unless_they_are_dropped():
    results = results_of(*["a:1 b:1"] * 100)
    halves, dropped = rate(results), rate(results, drop_ties=True)
    assert [row.elo for row in halves.rows + dropped.rows] == [1500] * 4
    assert halves.rows[0].error < 10
    assert halves.rows[0].win_rate == 0
    assert dropped.rows[0].error > 1000
    assert "say nothing" in dropped.notes[0]


def test_groups_that_never_met_are_rated_as_if_each_were_alone():
    pair = ["a:1 b:2"] * 30 + ["a:2 b:1"] * 10
    trio = ["x:1 y:2 z:3"] * 12 + ["x:3 y:2 z:1"] * 8
    table = rate(results_of(*pair, *trio))
    apart = rate(results_of(*trio)).rows + rate(results_of(*pair)).rows
    assert [(row.bot, row.elo, row.error) for row in table.rows] == [(row.bot, row.elo, row.error) for row in apart]
    assert [row.group for row in table.rows] == [0, 0, 0, 1, 1]
    assert table.places() == [1, 2, 3, 1, 2]
    assert "2 groups that never met" in table.notes[0]


def test_a_bot_is_provisional_below_ten_deals_however_many_matches():
    rows = by_bot(rate(results_of(*["a:1 b:2"] * 18, "a:1 c:2", deals=[*range(9), *range(9), 9])))
    assert (rows["a"].provisional, rows["a"].deals) == (False, 10)
    assert (rows["b"].provisional, rows["b"].deals, rows["b"].matches) == (True, 9, 18)


def test_the_anchor_holds_1500_and_moves_only_its_own_group():
    results = results_of("fox:1 greedy:2", "x:1 y:2 z:3")
    free, held = by_bot(rate(results)), by_bot(rate(results, anchor="greedy"))
    assert (held["greedy"].elo, held["greedy"].group) == (1500, 0)
    assert held["fox"].elo - 1500 == pytest.approx(free["fox"].elo - free["greedy"].elo, abs=0.002)
    assert held["x"].elo == free["x"].elo
    assert rate(results, anchor="absent") == rate(results)


def test_a_hidden_bot_stays_in_the_fit_and_has_no_row():
    results = results_of("new:1 old:2", "old:1 greedy:2")
    details = {"old": BotDetails("ada/fox", 1, hidden=True), "new": BotDetails("ada/fox", 2)}
    table = rate(results, details=details)
    assert [row.label for row in table.rows] == ["ada/fox v2", "greedy"]
    assert table.rows[0].elo == by_bot(rate(results))["new"].elo
    assert table.head_to_head == []


def test_no_matches_give_an_empty_table_and_an_idle_bot_no_row():
    results = results_of("a:1 b:2")
    assert list(by_bot(rate(replace(results, names=["a", "b", "idle"])))) == ["a", "b"]
    none = Results(["a"], results.deal[:0], results.bots[:0], results.sides[:0], results.ranks[:0])
    assert rate(none).rows == []


def test_counts_are_by_seat_and_a_faulted_seat_has_no_score():
    results = results_of(
        "a:1 b:2 b:3",
        "b:1 a:1 b:3",
        "b:2 b:1 a:3",
        scores=[[9, 4, 1], [6, 6, 2], [2, 3, 99]],
        faulted=[[False] * 3, [False] * 3, [False, False, True]],
    )
    table = rate(results)
    a, b = by_bot(table)["a"], by_bot(table)["b"]
    assert (a.matches, a.win_rate, a.win_rate_by_seat, a.mean_score, a.faults) == (3, 0.6667, [1, 1, 0], 7.5, 1)
    assert (b.matches, b.win_rate, b.win_rate_by_seat, b.mean_score, b.faults) == (3, 0.3333, [0.5, 0.5, 0], 3, 0)
    assert table.win_rate_by_seat == [0.6667, 0.6667, 0]
    assert (table.meetings_of(0)[1].score, table.meetings_of(0)[1].meetings) == (0.5833, 6)
    assert table.meetings_of(1)[0].score == pytest.approx(0.4167)


def test_partners_have_no_head_to_head():
    table = rate(results_of("a:1 c:3 b:1 d:3", sides=[0, 1, 0, 1]))
    met = {(table.rows[met.row].bot, table.rows[met.opponent].bot): met.score for met in table.head_to_head}
    assert met == {("a", "c"): 1, ("a", "d"): 1, ("b", "c"): 1, ("b", "d"): 1}


def test_head_to_head_is_bounded_in_a_large_pool():
    table = rate(simulate(np.random.default_rng(4), [1500] * 120, 2000))
    assert len(table.rows) == 120
    assert max(met.opponent for met in table.head_to_head) == HEAD_TO_HEAD_ROWS - 1


def test_classic_elo_updates_from_the_ratings_before_each_match():
    rows = by_bot(rate(results_of("a:1 b:2 c:3", "a:2 c:1"), method="classic"))
    upset = 10 / (1 + 10 ** (-20 / 400))
    assert [rows[bot].elo for bot in "abc"] == pytest.approx([1210 - upset, 1200, 1190 + upset], abs=0.001)
    assert rows["a"].error is None


@pytest.mark.parametrize("prior", [0, -5, 1e7, math.nan])
def test_a_prior_out_of_range_is_refused(prior):
    with pytest.raises(ArenaError, match="from 1 to 1,000,000"):
        rate(results_of("a:1 b:2"), prior=prior)


def test_the_overall_standing_is_by_mean_place_and_skipping_a_game_does_not_pay():
    tables = [rate(results_of(match)) for match in ("once:1 a:2 b:3 c:4", "b:1 a:2 c:3")]
    assert [(line.place, line.bot, line.mean_place, line.places) for line in overall_standing(tables)] == [
        (1, "a", 2, [2, 2]),
        (1, "b", 2, [3, 1]),
        (3, "c", 3.5, [4, 3]),
        (4, "once", 1, [1, None]),
    ]


def test_json_has_the_published_keys_and_gives_the_table_back():
    table = rate(results_of("a:1 b:2"), options={"tokens": 3})
    (shown,) = json.loads(tables_json([table]))["tables"]
    assert (shown["game"], shown["players"], shown["options"]) == ("duel", 2, {"tokens": 3})
    assert list(shown["rows"][0])[:8] == ["bot", "version", "elo", "error", "matches", "faults", "provisional", "group"]
    assert Table.model_validate(shown) == table


def test_csv_keeps_formulas_as_text_and_negative_scores_as_numbers():
    _, first, second = tables_csv([rate(results_of("=1+1:1 @x,y:2", scores=[[-3, -4]]))]).splitlines()
    assert ",'=1+1," in first
    assert ",-3.0," in first
    assert ""","'@x,y",""" in second


def test_showing_a_table_loads_no_numpy():
    code = "import sys, arena_tournaments.ratings.report; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_newcomer_moves_no_settled_rating_or_error_and_is_listed_last():
    settled = [*["a:1 b:2", "b:1 c:2", "a:1 c:2"] * 30, *["a:2 b:1", "b:2 c:1", "a:2 c:1"] * 10]
    before, after = rate(results_of(*settled)), rate(results_of(*settled, "lucky:1 c:2"))
    assert [row.bot for row in after.rows] == ["a", "b", "c", "lucky"]
    for old, new in zip(before.rows, after.rows, strict=False):
        assert (new.elo, new.error) == pytest.approx((old.elo, old.error), abs=2)
    assert after.rows[-1].elo > after.rows[0].elo
    assert "listed last" in after.notes[0]
    from_all = rate(results_of(*settled, "lucky:1 c:2"), from_all=True)
    assert np.mean([row.elo for row in from_all.rows]) == pytest.approx(1500, abs=0.01)


def test_a_bot_that_always_loses_lends_its_error_to_no_other():
    pair = ["a:1 b:2"] * 150 + ["a:2 b:1"] * 50
    alone, rows = rate(results_of(*pair)).rows, rate(results_of(*pair, *["a:1 b:1 weak:3"] * 200), drop_ties=True).rows
    for old, new in zip(alone, rows, strict=False):
        assert (new.elo, new.error) == pytest.approx((old.elo, old.error), abs=2)


def test_errors_are_those_of_the_gaps_to_an_anchor():
    results = results_of(*["a:1 b:2"] * 30, *["a:2 b:1"] * 10)
    a, b = rate(results, anchor="b", anchor_elo=1000).rows
    free = rate(results).rows[0]
    assert (b.elo, b.error) == (1000, 0)
    assert (a.elo - 1000, a.error) == pytest.approx((2 * (free.elo - 1500), 2 * free.error), abs=0.01)


def test_a_table_says_why_it_cannot_tell_two_bots_apart_beside_one_that_always_loses():
    (note,) = rate(results_of(*["a:1 b:1 weak:3"] * 50), drop_ties=True).notes
    assert "gaps between a, b. Matches without the weaker bots" in note
