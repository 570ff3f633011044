"""Views as rows of numbers, for training. `arena_bots.training.features` decides how each field is written.

A row is written in whole numbers, which is quicker. Divided by the writer's `scales`, it is the observation.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i16, i64

from arena_engine.cards import from_list, from_lists
from arena_engine.fast.playthrough import Playthrough, movers
from arena_engine.state import BY_SEAT, View
from arena_engine.view_fields import ViewFields

# No number of an observation is further from 0 than this.
LIMIT: Final = 200

# The kinds of feature.
SEAT: Final = 0  # One-hot.
HISTORY: Final = 1  # The latest entries, newest first: how far to our left each one's seat is, and what it did.
NUMBER: Final = 2
NUMBERS: Final = 3  # The last that fit.
NUMBERS_BY_SEAT: Final = 4  # Our own seat's first.
CARD: Final = 5  # One-hot.
SORTED_CARDS: Final = 6  # A count of each card.
ORDERED_CARDS: Final = 7  # The counts, the last card one-hot, and a number for each of the last that fit.


@final
class Feature:
    """A field of the view, written as `size` numbers. With `lists` above 0 it holds so many values, one per seat."""

    def __init__(self, name: str, kind: i64, size: i64, scale: i64 = 1, lists: i64 = 0) -> None:
        self.name = name
        self.kind = kind
        self.size = size
        self.scale = scale
        self.most = min(LIMIT * scale, i64(0x7FFF))
        self.lists = lists
        self.start: i64 = 0  # Where it lies in a row.


@final
class ObservationWriter(ViewFields):
    """A game hands it the fields of a view directly, since making the `View` would take most of the time."""

    def __init__(self, features: list[Feature], names: tuple[str, ...], cards: list[int], players: i64) -> None:
        """`features` are in a row's order, and `names` in the view's. `cards` are the codes in use, sorted."""
        self.size: i64 = 0
        self.scales: list[int] = []
        for feature in features:
            feature.start = self.size
            self.size += feature.size
            self.scales += _scales(feature, len(cards), players)
        self._features = vec[Feature](sorted(features, key=lambda feature: names.index(feature.name)))
        self._players = players
        self._cards = from_list(cards)
        self._places = vec[i64]([cards.index(code) if code in cards else -1 for code in range(cards[-1] + 1)])
        # What is being written: the rows, where this one starts, whose view it is, and which field comes next.
        self._rows = vec[i16]()
        self._row: i64 = 0
        self._seat: i64 = 0
        self._field: i64 = 0

    def write(self, views: list[View]) -> vec[i16]:
        """A row for each view, one after the other."""
        self._rows = vec[i16]([0] * (self.size * i64(len(views))))
        for row in range(i64(len(views))):
            self._begin(row, views[row].seat)
            for feature in self._features:
                name, value = feature.name, getattr(views[row], feature.name)
                if feature.lists:
                    self.lists(name, from_lists(value))
                elif isinstance(value, list):
                    self.numbers(name, from_list(value))
                else:
                    self.number(name, value)
        return self._rows

    def write_movers(self, games: list[Playthrough]) -> vec[i16]:
        """The same for the seat to move in each game."""
        return self.write_seats(games, movers(games))

    def write_seats(self, games: list[Playthrough], seats: vec[i64]) -> vec[i16]:
        self._rows = vec[i16]([0] * (self.size * len(seats)))
        for row in range(len(seats)):
            self._begin(row, seats[row])
            games[row].state.write_view(seats[row], self)
        return self._rows

    def number(self, name: str, value: i64) -> None:
        feature = self._next_feature()
        at = self._row + feature.start
        if feature.kind == NUMBER:
            self._rows[at] = _clipped(value, feature.most)
        elif feature.kind == SEAT:
            self._rows[at + value] = 1
        else:
            _count(self._rows, at, _place(self._places, value))

    def flag(self, name: str, value: bool) -> None:
        self.number(name, i64(value))

    def numbers(self, name: str, values: vec[i64]) -> None:
        feature = self._next_feature()
        at, kind = self._row + feature.start, feature.kind
        if kind == HISTORY:
            self._write_history(at, feature.size // 2, values)
        elif kind == NUMBERS:
            self._write_numbers(at, feature, values, max(i64(0), len(values) - feature.size))
        elif kind == NUMBERS_BY_SEAT:
            self._write_numbers(at, feature, values, self._seat * len(values) // self._players)
        else:
            self._write_cards(at, feature.size, kind, values)

    def lists(self, name: str, by_seat: vec[vec[i64]]) -> None:
        feature = self._next_feature()
        at, each, seat = self._row + feature.start, feature.size // feature.lists, self._seat
        for _step in range(feature.lists):
            self._write_cards(at, each, feature.kind, by_seat[seat])
            at += each
            seat = (seat + 1) * i64(seat + 1 < feature.lists)

    def tallied(self, name: str, counts: vec[i64]) -> None:
        rows, at = self._rows, self._row + self._next_feature().start
        for card in self._cards:
            if card >= len(counts):
                break
            rows[at] = i16(counts[card])
            at += 1

    def _begin(self, row: i64, seat: i64) -> None:
        self._row, self._seat, self._field = row * self.size, seat, 0

    def _next_feature(self) -> Feature:
        self._field += 1
        return self._features[self._field - 1]

    def _write_numbers(self, at: i64, feature: Feature, numbers: vec[i64], first: i64) -> None:
        rows, count, limit = self._rows, i64(len(numbers)), feature.most
        for place in range(min(count, feature.size)):
            index = first + place
            rows[at + place] = _clipped(numbers[index - count * i64(index >= count)], limit)

    def _write_history(self, at: i64, slots: i64, history: vec[i64]) -> None:
        rows, count, players, own = self._rows, i64(len(history)), self._players, self._seat
        for place in range(min(count, slots)):
            entry = history[count - 1 - place]
            seat = entry // BY_SEAT
            rows[at + 2 * place] = i16(1 + seat - own + players * i64(seat < own))
            rows[at + 2 * place + 1] = i16(entry - seat * BY_SEAT)

    def _write_cards(self, at: i64, size: i64, kind: i64, cards: vec[i64]) -> None:
        if len(cards) == 0:
            return
        rows, places = self._rows, self._places
        for card in cards:
            _count(rows, at, _place(places, card))
        if kind == ORDERED_CARDS:
            kinds: i64 = len(self._cards)
            _count(rows, at + kinds, _place(places, cards[-1]))
            slot = at + 2 * kinds
            for index in range(max(i64(0), len(cards) - (size - 2 * kinds)), i64(len(cards))):
                place = _place(places, cards[index])
                rows[slot] = i16(place + 1 if place >= 0 else -kinds)
                slot += 1


def _scales(feature: Feature, cards: int, players: int) -> list[int]:
    """What each of a feature's numbers is divided by."""
    if feature.kind == HISTORY:
        return [players, BY_SEAT] * (feature.size // 2)
    if feature.kind == ORDERED_CARDS:
        lists = max(1, int(feature.lists))
        return ([1] * (2 * cards) + [cards] * (int(feature.size) // lists - 2 * cards)) * lists
    return [int(feature.scale)] * feature.size


def _place(places: vec[i64], card: i64) -> i64:
    """-1 for a code that stands for no card, or for one that is face down."""
    return places[card] if 0 <= card < len(places) else i64(-1)


def _count(rows: vec[i16], at: i64, place: i64) -> None:
    if place >= 0 and rows[at + place] < LIMIT:
        rows[at + place] += 1


def _clipped(number: i64, limit: i64) -> i16:
    return i16(max(-limit, min(limit, number)))
