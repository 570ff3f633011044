import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import combinations

import pytest

from arena_engine.errors import ArenaError
from arena_tournaments import schedules
from arena_tournaments.bot_files.local_bots import numbered
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.model.deals import Fixture
from arena_tournaments.model.entrants import house_entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.schedules.lineups import choose_lineups
from arena_tournaments.schedules.planning import plan_tournament
from arena_tournaments.store import matches, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import Recorder
from arena_tournaments.store.tables import current_tables
from arena_tournaments.workers.opening import InProcess
from support.referee import plan_of


def bots(count, owners=None):
    return numbered([replace(house_entrant(f"bot{n}"), owner=owners and f"owner{n % owners}") for n in range(count)])


def deals_of(*names, **flags):
    (event,) = plan_of(*names, **flags).events
    fixture = Fixture(event.id, event.lineups[0], 0, event.deals_each)
    return [event.deal(fixture, number) for number in fixture.numbers]


def spread(counts):
    return max(counts.values()) - min(counts.values())


def test_a_round_robin_plays_every_line_up_deals_times_in_every_rotation():
    plan = plan_of(*["random"] * 6, deals=7)
    assert list(plan.events[0].lineups) == list(combinations(range(1, 7), 4))
    assert plan.matches == 15 * 7 * 4
    deal = deals_of(*["random"] * 6)[1]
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


def test_a_later_key_deals_from_its_first_deal_on_and_leaves_the_earlier_ones():
    first, second = Key.new("1"), Key.new("2")
    both = Key(first.secret, ((10, second),)).for_game("dealt")
    for deal, key in ((9, first.for_game("dealt")), (10, second.for_game("dealt"))):
        for use in (Key.deal_seed, Key.deal_id, Key.seating_seed):
            assert use(both, deal) == use(key, deal)
        assert both.match_id(deal, 1) == key.match_id(deal, 1)


WINNER_STAYS_ON = """
from arena_tournaments.model.deals import Fixture
from arena_tournaments.schedules.schedule import Schedule

asked = []


class WinnerStaysOn(Schedule):
    def next_round(self, so_far):
        (event,), number, holder = self.plan.events, len(so_far.rounds), 1
        asked.append(number)
        if number:
            results, (last,) = so_far.results(event), so_far.rounds[-1]
            now = results.deal >= last.first
            holder = min(last.lineup, key=lambda id: results.ranks[now][results.bots[now] == id - 1].mean())
        if number + 2 > len(self.plan.entrants):
            return []
        return [Fixture(event.id, (holder, number + 2), so_far.next_deal(event), 20)]


SCHEDULE = WinnerStaysOn
"""


def test_a_new_schedule_is_one_file_and_its_stored_rounds_are_not_chosen_again(tmp_path, monkeypatch):
    (tmp_path / "winner_stays_on.py").write_text(WINNER_STAYS_ON)
    monkeypatch.setattr(schedules, "__path__", [*schedules.__path__, str(tmp_path)])
    entrants = numbered(
        [
            replace(house_entrant(bot), name=f"{bot}{n}")
            for n, bot in enumerate(["random", "greedy", "random", "random"])
        ]
    )
    settings = TournamentSettings(games=["take-that"], players=2, seed="1")
    db = Database(tmp_path / "data", create=True)
    cup = running.start(db, plan_tournament(settings, entrants, schedule="winner-stays-on"), "cup", "cup")
    with closing(InProcess()) as workers:
        first = running.remaining_job(db, cup, None)
        drive(first, workers, lambda: len(first.rounds) == 2 and first.stop())
        assert tournaments.find(db, "cup").matches_played < 80
        drive(running.remaining_job(db, cup, None), workers)
    cup = tournaments.find(db, "cup")
    assert sys.modules["arena_tournaments.schedules.winner_stays_on"].asked == [0, 1, 2, 3]
    assert [fixture.lineup for (fixture,) in Recorder(db, cup).rounds()] == [(1, 2), (2, 3), (2, 4)]
    assert cup.matches_played == cup.matches_planned == len(list(matches.records(db, cup))) == 120
    assert current_tables(db, cup)[0].rows[0].bot == "greedy1"
