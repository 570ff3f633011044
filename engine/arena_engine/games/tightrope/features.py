"""What the search's network reads of Tightrope. A card's height is the share of the unseen cards that are below it."""

from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.cards import NO_CARDS, zeros
from arena_engine.features import Features, neighbours
from arena_engine.games.tightrope.rules import BLUE_ZERO, HAND_SIZE, HIGHEST_CARD, RED_ZERO, Tightrope
from arena_engine.state import BY_SEAT, State
from arena_engine.tactics import power

ENDS: Final = 3  # So many cards at each end of the hand are described one by one.


@final
class TightropeFeatures(Features):
    game: Tightrope

    def __init__(self) -> None:
        super().__init__("tightrope")
        self.heights = vec[float]([0.0] * (HIGHEST_CARD + 2))
        self.stakes: i64 = 0  # A bit for each that is still to come.
        self.to_come: i64 = 0
        self.highest: i64 = 0
        self.lowest: i64 = 0
        self.blue: i64 = 0
        self.red: i64 = 0
        # Sums over the hand, of each card's chance to be the highest of a trick and to be the lowest.
        self.highs = self.lows = 0.0

    def describe_position(self, state: State) -> None:
        game = self.game = cast(Tightrope, state)
        trick = NO_CARDS if game.simultaneous else game.trick
        self.flag(game.simultaneous)
        self.flag(game.tactical)
        self.count(game.players - game.round)
        self._find_heights()
        self._describe_stakes()
        self._describe_hand()
        self.to_come = game.players - 1 - len(trick)
        self.count(self.to_come)
        self.flag(self.to_come == 0)
        self.flag(len(trick) == 0)
        self.highest, self.lowest = 0, HIGHEST_CARD + 1
        played = zeros(game.players)
        for i in range(i64(len(trick))):
            self.highest, self.lowest = max(self.highest, trick[i]), min(self.lowest, trick[i])
            played[game.left_of(game.leader, i)] = trick[i]
        self.add(self.heights[self.highest])
        self.add(self.heights[self.lowest])
        self._describe_sticks(game.to_move)
        for seat in neighbours(game):
            self._describe_sticks(seat)
            self._describe_cards_played(seat)
            self.flag(played[seat] > 0)
            is_highest, is_lowest = played[seat] > 0 and played[seat] == self.highest, played[seat] == self.lowest
            self.count(_score(game.sticks[seat] + self.blue * i64(is_highest)) - _score(game.sticks[seat]))
            self.count(_score(game.sticks[seat] - self.red * i64(is_lowest)) - _score(game.sticks[seat]))

    def _find_heights(self) -> None:
        game = self.game
        seen = zeros(HIGHEST_CARD + 2)
        for card in game.legal:
            seen[card] = 1
        for entry in game.history:
            seen[entry % BY_SEAT] = 1
        deck: i64 = HAND_SIZE * game.players if game.tactical else HIGHEST_CARD
        each = 1 / float(max(deck - len(game.legal) - len(game.history), i64(1)))
        height = 0.0
        for card in range(1, i64(HIGHEST_CARD + 2)):
            self.heights[card] = height
            height += each * float(i64(card <= deck) * (1 - seen[card]))

    def _describe_stakes(self) -> None:
        game = self.game
        self.blue, self.red = game.stake * i64(game.blue_paid), game.stake * i64(game.red_paid)
        self.count(self.blue)
        self.count(self.red)
        turned: i64 = 0
        for i in range(game.turned):
            turned |= 1 << game.score_cards[i]
        self.stakes = ~turned & ((2 << HAND_SIZE) - 2)
        total: i64 = 0
        for stake in range(1, i64(HAND_SIZE + 1)):
            self.count(self.stakes >> stake & 1)
            total += stake * (self.stakes >> stake & 1)
        self.mean(total, len(game.legal) - 1)
        self.count(turned >> BLUE_ZERO & 1)
        self.count(turned >> RED_ZERO & 1)

    def _describe_hand(self) -> None:
        hand = self.game.legal
        size: i64 = len(hand)
        self.count(size)
        self.add(1 / float(size))
        for i in range(i64(ENDS)):
            self.add(self.heights[hand[min(i, size - 1)]])
            self.add(self.heights[hand[max(size - 1 - i, i64(0))]])
        self.highs = self.lows = 0.0
        for card in hand:
            self.highs += power(self.heights[card], self.game.players - 1)
            self.lows += power(1 - self.heights[card], self.game.players - 1)
        self.add(self.highs)
        self.add(self.lows)

    def _describe_sticks(self, seat: i64) -> None:
        game = self.game
        sticks = game.sticks[seat]
        self.count(sticks)
        self.flag(sticks == 0)
        self.flag(sticks + self.blue == 0)
        self.flag(sticks - self.red == 0)
        self.flag(self._one_stake_clears(sticks))
        worst: i64 = 0
        for earlier in range(game.round):
            worst = max(worst, game.round_scores[earlier * game.players + seat])
        self.count(worst)

    def _describe_cards_played(self, seat: i64) -> None:
        highs = lows = 0.0
        for entry in self.game.history:
            if entry // BY_SEAT == seat:
                highs += power(self.heights[entry % BY_SEAT], 3)
                lows += power(1 - self.heights[entry % BY_SEAT], 3)
        self.add(highs - lows)
        self.add(highs + lows)

    def _one_stake_clears(self, sticks: i64) -> bool:
        return _score(sticks) <= HAND_SIZE and self.stakes >> _score(sticks) & 1 == 1

    def describe_move(self, move: i64) -> None:
        game, height = self.game, self.heights[move]
        hand, sticks = game.legal, game.sticks[game.to_move]
        self.add(height)
        self.add(self.highs - power(height, game.players - 1))
        self.add(self.lows - power(1 - height, game.players - 1))
        self.add(self.heights[hand[1] if move == hand[0] and len(hand) > 1 else hand[0]])
        self.add(self.heights[hand[-2] if move == hand[-1] and len(hand) > 1 else hand[-1]])
        high = power(height, self.to_come) * float(i64(move > self.highest))
        low = power(1 - height, self.to_come) * float(i64(move < self.lowest))
        self.flag(move > self.highest)
        self.flag(move < self.lowest)
        self._describe_outcome(high, sticks + self.blue)
        self._describe_outcome(low, sticks - self.red)
        neither = max(1 - high - low, 0.0)
        self.add(neither * float(i64(sticks == 0)))
        self.add(neither * float(i64(self._one_stake_clears(sticks))))
        self.add(float(sticks) + high * float(self.blue) - low * float(self.red))

    def _describe_outcome(self, chance: float, sticks: i64) -> None:
        self.add(chance)
        self.add(chance * float(_score(sticks) - _score(self.game.sticks[self.game.to_move])))
        self.add(chance * float(i64(sticks == 0)))
        self.add(chance * float(i64(self._one_stake_clears(sticks))))


def _score(sticks: i64) -> i64:
    return max(sticks, -sticks)
