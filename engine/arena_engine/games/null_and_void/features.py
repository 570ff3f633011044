"""What the search's network reads of Null and Void. No colour is special, so it is told of none by name."""

from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.cards import in_order, zeros
from arena_engine.features import Features, neighbours
from arena_engine.games.null_and_void.rules import CARDS, COLOURS, COPIES, PLACE, VALUES, NullAndVoid
from arena_engine.state import BY_SEAT, State
from arena_engine.tactics import power

LOW: Final = 2  # Cards up to this value spoil a pile.
HIGH: Final = 9  # Cards from this value on win tricks.


def _worth(tops: vec[i64]) -> i64:
    worth: i64 = 0
    for top in tops:
        worth += top
    return worth


@final
class NullAndVoidFeatures(Features):
    game: NullAndVoid

    def __init__(self) -> None:
        super().__init__("null_and_void")
        self.unseen = vec[i64]()  # The copies of each card.
        self.shares = zeros(VALUES)  # How many unseen cards have at most each value.
        self.lows = zeros(COLOURS)  # How many unseen cards of each colour are low.
        self.others = vec[i64]()
        self.best: i64 = 0  # The place in the trick of the card that leads it.
        self.to_beat: i64 = 0
        self.to_come: i64 = 0
        self.own = vec[i64]()  # The tops of our piles.
        self.winners = vec[i64]()  # The tops of the piles of the seat that leads the trick, if it took it now.

    def describe_position(self, state: State) -> None:
        game = self.game = cast(NullAndVoid, state)
        self.others = neighbours(game)
        self.flag(game.placing)
        self.flag(game.teams)
        self.count(len(game.placed[game.to_move]))
        self.own = self._tops(game.to_move)
        for card in game.placed[game.to_move]:
            self.own[card // VALUES] = card % VALUES
        for top in in_order(self.own):
            self.count(top)
        self._describe_hand()
        self._describe_unseen()
        self._describe_trick()
        for seat in self.others:
            self._describe_seat(seat)

    def _tops(self, seat: i64) -> vec[i64]:
        tops = self.game.tops[seat * COLOURS : (seat + 1) * COLOURS]
        for colour in range(i64(COLOURS)):
            tops[colour] = max(tops[colour], i64(0))
        return tops

    def _describe_hand(self) -> None:
        hand = self.game.hands[self.game.to_move]
        self.count(len(hand))
        self.add(1 / float(len(hand)))
        values = zeros(VALUES)
        for card in hand:
            values[card % VALUES] += 1
        for copies in values:
            self.count(copies)

    def _describe_unseen(self) -> None:
        game = self.game
        unseen = self.unseen = COPIES[:]
        for card in game.hands[game.to_move]:
            unseen[card] -= 1
        for card in game.placed[game.to_move]:
            unseen[card] -= 1
        for entry in game.history:
            unseen[entry % BY_SEAT % PLACE] -= 1
        self.lows = zeros(COLOURS)
        so_far: i64 = 0
        for value in range(i64(VALUES)):
            for colour in range(i64(COLOURS)):
                so_far += unseen[colour * VALUES + value]
                self.lows[colour] += unseen[colour * VALUES + value] * i64(value <= LOW)
            self.shares[value] = so_far
        for value in range(i64(VALUES - 1)):
            self.mean(self.shares[value], so_far)

    def _describe_trick(self) -> None:
        game = self.game
        trick = game.trick
        self.best, self.to_beat = 0, -1
        for i in range(i64(len(trick))):
            if trick[i] % VALUES > self.to_beat:
                self.best, self.to_beat = i, trick[i] % VALUES
        self.to_come = game.players - 1 - len(trick)
        self.count(self.to_beat)
        self.count(self.to_come)
        self.flag(self.to_come == 0)
        self.flag(len(trick) == 0)
        self.winners = self._tops(game.left_of(game.leader, self.best))
        before = _worth(self.winners)
        for i in range(i64(len(trick))):
            card = trick[(self.best + i) % len(trick)]
            self.winners[card // VALUES] = card % VALUES
        self.count(_worth(self.winners))
        self.count(_worth(self.winners) - before)

    def _describe_seat(self, seat: i64) -> None:
        game = self.game
        tops = self._tops(seat)
        self.count(_worth(tops))
        self.flag(len(game.trick) > 0 and game.left_of(game.leader, self.best) == seat)
        self.count(self._gain_from_trick(tops))
        lows = highs = highest = latest = i64(0)
        for entry in game.history:
            if entry // BY_SEAT == seat:
                latest = entry % BY_SEAT % VALUES
                lows += i64(latest <= LOW)
                highs += i64(latest >= HIGH)
                highest += i64(latest == VALUES - 1)
        self.count(lows)
        self.count(highs)
        self.count(highest)
        self.count(latest)

    def _gain_from_trick(self, tops: vec[i64]) -> i64:
        """Puts the trick's cards on these `tops`."""
        before = _worth(tops)
        for card in self.game.trick:
            tops[card // VALUES] = card % VALUES
        return _worth(tops) - before

    def describe_move(self, move: i64) -> None:
        card = move % PLACE
        colour, value = card // VALUES, card % VALUES
        self.count(value)
        self.flag(value == 0)
        self.flag(value == VALUES - 1)
        self.count(max(value - HIGH + 2, i64(0)))
        self.count(max(LOW + 2 - value, i64(0)))
        self.count(self.own[colour])
        self.count(self.lows[colour])
        highs: i64 = 0
        for high in range(colour * VALUES + HIGH, (colour + 1) * VALUES):
            highs += self.unseen[high]
        self.count(highs)
        for seat in self.others:
            self.count(self.game.tops[seat * COLOURS + colour])
        tops = self.own[:]
        wins = self.game.placing or value > self.to_beat
        if wins:
            tops[colour] = value
            self._gain_from_trick(tops)
        self._describe_winning(value, wins, tops)
        self._describe_losing(card, wins)
        self._describe_rest_of_hand(card, tops)

    def _describe_winning(self, value: i64, wins: bool, tops: vec[i64]) -> None:
        share = float(self.shares[value]) / float(max(self.shares[VALUES - 1], i64(1)))
        holds = 1.0 if self.game.placing else power(share, self.to_come) * float(i64(wins))
        gain = _worth(tops) - _worth(self.own)
        self.flag(wins)
        self.add(holds)
        self.count(gain)
        self.add(holds * float(gain))
        # What the low cards could take from our piles, in this trick and later.
        covered: i64 = 0
        for card in self.game.trick:
            covered |= 1 << card // VALUES
        now = later = i64(0)
        for colour in range(i64(COLOURS)):
            later += self.lows[colour] * tops[colour]
            now += self.lows[colour] * tops[colour] * (~covered >> colour & 1)
        self.mean(now * self.to_come * i64(wins), self.shares[VALUES - 1])
        self.mean(later, self.shares[VALUES - 1])

    def _describe_losing(self, card: i64, wins: bool) -> None:
        trick, colour = self.game.trick, card // VALUES
        shows = not wins
        for i in range(self.best):
            shows = shows and trick[i] // VALUES != colour
        self.count((card % VALUES - self.winners[colour]) * i64(shows))

    def _describe_rest_of_hand(self, played: i64, tops: vec[i64]) -> None:
        lowest, highest, second = i64(VALUES), i64(0), i64(0)
        same_colour = total = best_gain = gains = spoils = i64(0)
        skip, hand = played, self.game.hands[self.game.to_move]
        for card in hand:
            if card == skip:
                skip = CARDS
                continue
            colour, value = card // VALUES, card % VALUES
            total += value
            lowest, second, highest = min(lowest, value), max(second, min(highest, value)), max(highest, value)
            same_colour = max(same_colour, value * i64(colour == played // VALUES))
            if value >= HIGH:
                best_gain = max(best_gain, value - tops[colour])
                gains += value - tops[colour]
            elif value <= LOW:
                for seat in self.others:
                    spoils += max(self.game.tops[seat * COLOURS + colour] - value, i64(0))
        self.count(lowest)
        self.count(highest)
        self.count(second)
        self.mean(total, len(hand) - 1)
        self.count(same_colour)
        self.count(best_gain)
        self.count(gains)
        self.count(spoils)
