import pickle
from dataclasses import replace

from arena_engine import load_game
from arena_tournaments.model.deal_list import DealList, Part
from arena_tournaments.model.deals import Fixture
from arena_tournaments.model.keys import Key
from arena_tournaments.model.plan import Event

EVENT = Event(1, load_game("tightrope").setup(4), Key.new("1"), [(1, 2, 3, 4), (1, 2, 3)])
FULL, SHORT = Fixture(1, (1, 2, 3, 4), 0, 10), Fixture(1, (1, 2, 3), 10, 10, earlier=7)
PARTS = [Part(FULL, range(7, 10)), Part(SHORT, [11, 14])]


def test_a_worker_seats_the_deals_as_the_event_does():
    seated = [EVENT.deal(FULL, 7), EVENT.deal(FULL, 8), EVENT.deal(FULL, 9), *(EVENT.deal(SHORT, n) for n in (11, 14))]
    assert list(pickle.loads(pickle.dumps(DealList(EVENT, PARTS)))) == seated


def test_deals_that_are_tried_again_keep_their_seats_and_their_order():
    deals = DealList(EVENT, PARTS)
    seated = list(deals)
    assert list(deals.only({14, 8, 99})) == [seated[1], seated[4]]
    assert [list(half) for half in deals.halves()] == [seated[:2], seated[2:]]


def test_a_filler_whose_turn_does_not_come_is_not_among_the_bots():
    event = replace(EVENT, fillers=(8, 9))
    assert DealList(event, [Part(SHORT, [10])]).bots() == {1, 2, 3, 9}
    assert DealList(event, [Part(SHORT, [10, 11])]).bots() == {1, 2, 3, 8, 9}
