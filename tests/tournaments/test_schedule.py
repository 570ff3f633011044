from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files.local_bots import numbered
from arena_tournaments.model.entrants import house_entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.schedules.lineups import choose_lineups
from support.referee import plan_of


def bots(count, owners=None):
    return numbered([replace(house_entrant(f"bot{n}"), owner=owners and f"owner{n % owners}") for n in range(count)])


def deals_of(*names, **flags):
    (event,) = plan_of(*names, **flags).events
    return [event.deal(number) for number in range(event.deals)]


def spread(counts):
    return max(counts.values()) - min(counts.values())


def test_a_round_robin_plays_every_line_up_deals_times_in_every_rotation():
    plan = plan_of(*["random"] * 6, deals=7)
    assert list(plan.events[0].lineups) == list(combinations(range(1, 7), 4))
    assert plan.matches == 15 * 7 * 4
    deal = plan.events[0].deal(3)
    assert all({deal.rotated(rotation)[seat] for rotation in range(4)} == set(deal.seats) for seat in range(4))


def test_each_deal_has_a_fresh_seat_order():
    assert len({deal.seats for deal in deals_of(*["random"] * 4, deals=200)}) == 24


def test_copies_take_turns_to_fill_the_table():
    doubled = [Counter(deal.seats).most_common(1)[0][0] for deal in deals_of(*["random"] * 3, deals=6)]
    assert doubled == [1, 2, 3, 1, 2, 3]


@pytest.mark.parametrize(("count", "seats", "limit"), [(13, 4, 500), (30, 4, 500), (20, 3, 100), (24, 6, 200)])
def test_in_a_subset_bots_and_pairs_meet_evenly(count, seats, limit):
    lineups = choose_lineups(bots(count), seats, limit, seed=1)
    assert len(set(lineups)) == limit
    assert spread(Counter(bot for lineup in lineups for bot in lineup)) <= 2
    pairs = Counter(dict.fromkeys(combinations(range(1, count + 1), 2), 0))
    pairs.update(pair for lineup in lineups for pair in combinations(lineup, 2))
    assert spread(pairs) <= 4


def test_two_hundred_bots_need_no_list_of_their_65_million_line_ups():
    lineups = choose_lineups(bots(200), 4, 500, seed=1)
    assert set(Counter(bot for lineup in lineups for bot in lineup).values()) <= {9, 10, 11}


def test_too_few_line_ups_to_connect_the_bots_are_refused():
    with pytest.raises(ArenaError, match="needs at least 67"):
        choose_lineups(bots(200), 4, 60, seed=1)


@pytest.mark.parametrize(("count", "limit", "expected"), [(6, 500, 10), (40, 50, 50)])
def test_a_gauntlet_plays_only_its_challengers_line_ups(count, limit, expected):
    entrants = bots(count)
    lineups = choose_lineups(entrants, 4, limit, seed=1, challenger=entrants[2])
    assert len(set(lineups)) == expected
    assert all(3 in lineup and len(set(lineup)) == 4 for lineup in lineups)


@pytest.mark.parametrize(("count", "owners"), [(8, 5), (60, 7), (6, 2)])
def test_two_bots_of_one_owner_never_meet(count, owners):
    entrants = bots(count, owners)
    lineups = choose_lineups(entrants, 4, 100, seed=1)
    assert {bot for lineup in lineups for bot in lineup} == {entrant.id for entrant in entrants}
    assert all(len({entrants[bot - 1].owner for bot in lineup}) == len(lineup) == min(4, owners) for lineup in lineups)


def test_partners_rotate():
    deals = deals_of(*["random"] * 4, games=["null-and-void"], options={"teams": True}, deals=9)
    assert Counter(deal.seats[(deal.seats.index(1) + 2) % 4] for deal in deals) == {2: 3, 3: 3, 4: 3}


def test_two_bots_in_teams_play_against_each_other():
    for deal in deals_of("random", "greedy", games=["null-and-void"], options={"teams": True}, deals=4):
        assert deal.seats[0] == deal.seats[2] != deal.seats[1] == deal.seats[3]


def test_only_a_seed_makes_two_keys_agree():
    assert Key.new("7") == Key.new("7") != Key.new("8")
    assert Key.new("caf\u00e9") == Key.new("cafe\u0301")
    assert Key.new() != Key.new()
    assert Key.new().secret.hex() not in repr(Key.new())


def test_deals_have_128_bits_and_share_nothing_with_what_a_bot_receives():
    key = Key.new("1").for_game("dealt")
    seeds = [key.deal_seed(deal) for deal in range(100)]
    assert max(seeds).bit_length() == 128
    received = [key.match_id(0, 0), f"{key.turn_seed(0, 0, 0):x}"[-8:], key.deal_id(0)]
    assert not any(value in f"{seed:032x}" for value in received for seed in seeds)


def test_every_turn_has_a_seed_of_its_own_that_a_double_holds():
    key = Key.new("1")
    seeds = {key.turn_seed(deal, rotation, turn) for deal in range(12) for rotation in range(4) for turn in range(30)}
    assert len(seeds) == 12 * 4 * 30
    assert max(seeds).bit_length() == 53
