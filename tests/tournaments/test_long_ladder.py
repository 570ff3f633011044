"""A long ladder is fitted from running totals, and must agree with a fit of all its matches."""

import random

import pytest

from arena_engine.games import GAMES
from arena_tournaments.model.deals import Deal, Fixture
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.matches import BlockResult, PlayedMatch
from arena_tournaments.model.settings import LADDER, TimeLimits
from arena_tournaments.store import fitting, ladder, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import Recorder

SETUPS = {"each alone": GAMES["take-that"].setup(), "teams": GAMES["null-and-void"].setup(4, {"teams": True})}


class Ladder:
    def __init__(self, folder, setup):
        self.db, self.setup, self.rng = Database(folder, create=True), setup, random.Random(1)
        (self.event,) = ladder.open_ladder(self.db, [setup], [house_entrant("greedy")], TimeLimits())
        self.recorder = Recorder(self.db, tournaments.find(self.db, LADDER))
        self.bots = [Entrant("live/bot", Kind.DIAL_IN, version=1, owner="live")]

    def add_version(self):
        """It replaces the version of five before, and plays those that are left."""
        number = len(self.bots)
        self.bots.append(Entrant(f"team{number % 5}/bot", Kind.UPLOAD, version=number, owner=f"team{number % 5}"))
        ladder.set_pool(self.db, [self.bots[0], *self.bots[1:][-5:]], house=False)
        newest = len(self.bots) + 1
        if newest >= 4:
            self.play([newest, *{1, 2, *range(max(3, newest - 4), newest)}], 60)

    def play(self, ids, deals):
        result, first = BlockResult(""), self.recorder.next_deal(self.event.id)
        for number in range(first, first + deals):
            seats = (ids[0], *self.rng.sample(ids[1:], 3))
            for rotation in range(4):
                seated = Deal(0, seats).rotated(rotation)
                luck = [self.rng.gauss(id % 3, 3) for id in seated]
                merit = [sum(luck[seat] for seat in range(4) if self.setup.sides[seat] == s) for s in self.setup.sides]
                ranks = [1 + sum(other > own for other in merit) for own in merit]
                result.matches.append(PlayedMatch(number, rotation, seated, list(map(round, luck)), ranks, [], b""))
        self.recorder.add_round([Fixture(self.event.id, seats, first, deals)])
        self.recorder.keep(self.event.id, result)

    def table(self, monkeypatch, long):
        monkeypatch.setattr(fitting, "LONG_LADDER_MATCHES", long)
        stored = tournaments.find(self.db, LADDER)
        return fitting.refit(self.db, stored, stored.events[0])

    def check(self, monkeypatch):
        quick, full = self.table(monkeypatch, 301), self.table(monkeypatch, 10**9)
        inexact = {"rows": {"__all__": {"elo", "error", "clear_of_next"}}}
        assert quick.model_dump(exclude=inexact) == full.model_dump(exclude=inexact)
        assert [row.elo for row in quick.rows] == pytest.approx([row.elo for row in full.rows], abs=0.002)
        assert [row.error for row in quick.rows] == pytest.approx([row.error for row in full.rows], rel=0.03)
        return {row.label for row in quick.rows}


@pytest.mark.parametrize("setup", SETUPS.values(), ids=SETUPS)
def test_it_has_the_ratings_and_counts_of_a_full_fit_as_versions_come_go_and_come_back(tmp_path, monkeypatch, setup):
    played = Ladder(tmp_path, setup)
    for number in range(24):
        played.add_version()
        if number % 4 == 3:
            assert len(played.check(monkeypatch)) == min(7, number + 3)
    ladder.set_pool(played.db, played.bots[:2], house=False)
    assert played.check(monkeypatch) == {"greedy", "live/bot v1", "team1/bot v1"}


def test_groups_that_never_met_are_apart_until_they_do(tmp_path, monkeypatch):
    played = Ladder(tmp_path, SETUPS["each alone"])
    ladder.set_pool(played.db, [Entrant(f"bot{number}", Kind.UPLOAD) for number in range(7)], house=False)
    for lineup, groups in ([1, 2, 3, 4], {0}), ([5, 6, 7, 8], {0, 1}), ([1, 2, 3, 4], {0, 1}), ([1, 2, 7, 8], {0}):
        played.play(lineup, 160)
        played.check(monkeypatch)
        assert {row.group for row in played.table(monkeypatch, 301).rows} == groups


def test_it_reads_no_match_twice(tmp_path, monkeypatch):
    played = Ladder(tmp_path, SETUPS["each alone"])
    for _ in range(8):
        played.add_version()
    before = played.table(monkeypatch, 301)
    played.db.execute("UPDATE matches SET outcome = x'00'")
    played.play([9, 1, 8, 10], 1)
    assert played.table(monkeypatch, 301).matches == before.matches + 4
