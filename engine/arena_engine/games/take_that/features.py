"""What the search's network reads of Take That: who can follow the row that a move leaves, and the hand it leaves."""

from typing import Final, cast, final

from librt.vecs import append, vec
from mypy_extensions import i64

from arena_engine.cards import NO_CARDS, with_last, without, zeros
from arena_engine.features import Features, neighbours
from arena_engine.games.take_that.guesses import CODES, likelihoods
from arena_engine.games.take_that.moves import COPIES, MIRROR, REACH, TAKE, TOAD_COST, TWIST, cost
from arena_engine.games.take_that.rules import TakeThat
from arena_engine.state import State
from arena_engine.tactics import power

# Where a card is, for all that the seat to move knows.
GONE: Final = 0
UNSEEN: Final = 1
HELD: Final = 2


def _between(totals: vec[float], low: i64, high: i64) -> float:
    """The sum from `low` to `high`, given the `totals` of all that lies below each card."""
    return totals[min(max(high + 1, low), CODES)] - totals[min(max(low, i64(0)), CODES)]


def _totals(weights: vec[float], places: vec[i64]) -> vec[float]:
    """For each card, the unseen cards below it as a share of all the unseen ones, by these `weights`."""
    totals = vec[float]([0.0] * (CODES + 1))
    total = 0.0
    for card in range(CODES):
        total += weights[card] * float(places[card] & UNSEEN)
        totals[card + 1] = total
    scale = 1 / max(total, 0.001)
    for card in range(CODES + 1):
        totals[card] *= scale
    return totals


@final
class TakeThatFeatures(Features):
    game: TakeThat

    def __init__(self) -> None:
        super().__init__("take_that")
        self.places = zeros(CODES)
        self.others = NO_CARDS
        self.evenly = vec[float]([1.0] * CODES)
        self.unseen = vec[float]()  # As `_totals` gives it.
        self.held = vec[vec[float]]()  # The same for a card in the hand of each of the `others`.

    def describe_position(self, state: State) -> None:
        game = self.game = cast(TakeThat, state)
        hand = game.hands[game.to_move]
        places = self.places = COPIES[:]
        for entry in game.history:
            places[entry % TWIST] = GONE
        for card in hand:
            places[card] = HELD
        self.unseen = _totals(self.evenly, places)
        self.others = neighbours(game)
        self.held = vec[vec[float]]()
        for seat in self.others:
            self.held = append(self.held, _totals(likelihoods(game.history, seat, len(game.hands[seat])), places))
        self.flag(game.expert)
        self.flag(game.round + 1 == game.rounds)
        self.count(game.pile_size())
        self.count(min(game.pile_size(), i64(6)))
        self.flag(game.pile_size() == 0)
        self.count(len(hand))
        self.count(len(game.legal))
        self.flag(game.legal[max(len(game.legal) - 2, 0)] > TWIST)
        self._describe_row(game.row, GONE)
        self._describe_hand(GONE)

    def describe_move(self, move: i64) -> None:
        row, card = self.game.row, move % TWIST
        self.flag(move == TAKE)
        self.flag(move > TWIST)
        self.count(cost(row) * i64(move == TAKE))
        self.flag(move != TAKE and MIRROR[card] == card)
        self.flag(MIRROR[card] != card and self.places[MIRROR[card]] == HELD)
        self.flag(self.places[MIRROR[card]] == UNSEEN)
        self.add(_between(self.unseen, card - REACH, card + REACH))
        after = NO_CARDS if move == TAKE else without(row, MIRROR[card]) if move > TWIST else with_last(row, card)
        self.flag(self.game.pile_size() == 0 and len(after) == 0)
        self._describe_row(after, card)
        self._describe_hand(card)

    def _describe_row(self, row: vec[i64], played: i64) -> None:
        game = self.game
        last = row[-1] if len(row) > 0 else i64(0)
        self.count(min(cost(row), i64(4 * TOAD_COST)))
        self.flag(len(row) == 0)
        self.flag(len(row) == 1)
        self.count(max(last - 55, 55 - last) * i64(len(row) > 0))
        all_go_on = 1.0
        for i in range(i64(len(self.others))):
            held, size = self.held[i], i64(len(game.hands[self.others[i]]))
            twists = 0.0
            for card in row:
                twists += _between(held, MIRROR[card], MIRROR[card])
            # Each seat that lays a card may move the end of the row, but is more likely than not to stay near.
            lays = _between(held, last - REACH, last + REACH) if len(row) > 0 else 1.0
            stuck = power(max(1 - lays - twists, 0.0), size)
            self.add(stuck)
            self.add(power(1 - twists, size))
            all_go_on *= 1 - stuck
        self.add(all_go_on)
        self.add(all_go_on * float(cost(row)))
        own_twists: i64 = 0
        for card in row:
            own_twists += i64(self.places[MIRROR[card]] == HELD and MIRROR[card] != played and MIRROR[card] != card)
        self.count(own_twists)
        self.flag(own_twists > 0)
        near = further = safe = i64(0)
        for card in game.hands[game.to_move]:
            if card != played and len(row) > 0:
                gap = max(card - last, last - card)
                near += i64(gap <= REACH)
                further += i64(gap <= 2 * REACH)
                safe += i64(gap <= REACH and self.places[MIRROR[card]] != UNSEEN)
        self.count(near)
        self.count(further)
        self.count(safe)
        self.add(self._cannot_follow(played, last - REACH, last + REACH) if len(row) > 0 else 0.0)
        self.add(self._cannot_follow(played, last - 2 * REACH, last + 2 * REACH) if len(row) > 0 else 0.0)

    def _cannot_follow(self, played: i64, low: i64, high: i64) -> float:
        """The share of the unseen cards from `low` to `high` next to which we could lay none."""
        share, start = 0.0, low
        for card in self.game.hands[self.game.to_move]:
            if card != played:
                if card - REACH > start and start <= high:
                    share += _between(self.unseen, start, min(card - REACH - 1, high))
                start = max(start, card + REACH + 1)
        if start <= high:
            share += _between(self.unseen, start, high)
        return share / max(_between(self.unseen, low, high), 0.001)

    def _describe_hand(self, played: i64) -> None:
        toads = pairs = may_twist = i64(0)
        fewest, followers = 1.0, 0.0
        for card in self.game.hands[self.game.to_move]:
            if card != played:
                mirror = MIRROR[card]
                toads += i64(mirror == card)
                pairs += i64(mirror != card and mirror != played and self.places[mirror] == HELD)
                may_twist += self.places[mirror] & UNSEEN
                share = _between(self.unseen, card - REACH, card + REACH)
                followers += share
                if self.places[mirror] != UNSEEN:
                    fewest = min(fewest, share)
        self.count(toads)
        self.count(pairs)
        self.count(may_twist)
        self.add(min(fewest, 0.4))
        self.add(followers)
        self.add(self._cannot_follow(played, 0, CODES))
