"""Views as rows of numbers, for training. `arena_bots.training.features` decides how each field is written."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.fast.playthrough import Playthrough
from arena_engine.state import BY_SEAT, View

# No number of an observation is further from 0 than this.
LIMIT: Final = 200.0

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

    def __init__(self, name: str, kind: i64, size: i64, scale: float = 1.0, lists: i64 = 0) -> None:
        self.name = name
        self.kind = kind
        self.size = size
        self.scale = scale
        self.lists = lists


@final
class ObservationWriter:
    def __init__(self, features: list[Feature], cards: list[int], players: i64) -> None:
        """`cards` are the codes in use, sorted."""
        self._features = features
        self._players = players
        self._cards: i64 = len(cards)
        self._places = vec[i64]([cards.index(code) if code in cards else -1 for code in range(cards[-1] + 1)])
        self.size: i64 = sum([feature.size for feature in features])

    def write(self, views: list[View]) -> vec[float]:
        """A row for each view, one after the other."""
        rows = vec[float]([0.0] * (self.size * i64(len(views))))
        for row in range(i64(len(views))):
            self._write_view(rows, row * self.size, views[row])
        return rows

    def write_movers(self, games: list[Playthrough]) -> vec[float]:
        """The same for the seat to move in each game. One view at a time gives the garbage collector nothing to do."""
        rows = vec[float]([0.0] * (self.size * i64(len(games))))
        for row in range(i64(len(games))):
            state = games[row].state
            self._write_view(rows, row * self.size, state.view(state.to_move))
        return rows

    def _write_view(self, rows: vec[float], at: i64, view: View) -> None:
        seat: i64 = view.seat
        for feature in self._features:
            value = getattr(view, feature.name)
            if feature.lists:
                by_seat: list[Any] = value
                each = feature.size // feature.lists
                for step in range(feature.lists):
                    self._write(rows, at + step * each, each, feature, by_seat[(seat + step) % feature.lists], seat)
            else:
                self._write(rows, at, feature.size, feature, value, seat)
            at += feature.size

    def _write(self, rows: vec[float], at: i64, size: i64, feature: Feature, value: Any, seat: i64) -> None:
        kind = feature.kind
        if kind == SEAT:
            rows[at + seat] = 1.0
        elif kind == NUMBER:
            rows[at] = _scaled(value, feature.scale)
        elif kind == CARD:
            self._count(rows, at, value)
        elif kind == HISTORY:
            self._write_history(rows, at, size // 2, value, seat)
        elif kind in (NUMBERS, NUMBERS_BY_SEAT):
            numbers: list[int] = value
            count: i64 = len(numbers)
            first = seat * count // self._players if kind == NUMBERS_BY_SEAT else max(0, count - size)
            for place in range(min(count, size)):
                index = first + place
                rows[at + place] = _scaled(numbers[index - count * i64(index >= count)], feature.scale)
        else:
            cards: list[int] = value
            for card in cards:
                self._count(rows, at, card)
            if kind == ORDERED_CARDS and cards:
                self._count(rows, at + self._cards, cards[-1])
                self._write_order(rows, at + 2 * self._cards, size - 2 * self._cards, cards)

    def _write_history(self, rows: vec[float], at: i64, slots: i64, history: list[int], seat: i64) -> None:
        count: i64 = len(history)
        for place in range(min(count, slots)):
            entry: i64 = history[count - 1 - place]
            to_our_left = entry // BY_SEAT - seat
            to_our_left += self._players * i64(to_our_left < 0)
            rows[at + 2 * place] = float(1 + to_our_left) / float(self._players)
            rows[at + 2 * place + 1] = float(entry % BY_SEAT) / float(BY_SEAT)

    def _write_order(self, rows: vec[float], at: i64, slots: i64, cards: list[int]) -> None:
        first = max(0, i64(len(cards)) - slots)
        for index in range(first, i64(len(cards))):
            place = self._place(cards[index])
            rows[at + index - first] = float(place + 1) / float(self._cards) if place >= 0 else -1.0

    def _count(self, rows: vec[float], at: i64, card: i64) -> None:
        place = self._place(card)
        if place >= 0 and rows[at + place] < LIMIT:
            rows[at + place] += 1.0

    def _place(self, card: i64) -> i64:
        """-1 for a code that stands for no card, or for one that is face down."""
        return self._places[card] if 0 <= card < len(self._places) else -1


def _scaled(number: i64, scale: float) -> float:
    return max(-LIMIT, min(LIMIT, float(number) / scale))
