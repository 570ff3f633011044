"""Take That: twist, keep a hand that can follow any card, and leave the next seat little to lay."""

from math import sqrt
from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.games.take_that.moves import COPIES, DECK, MIRROR, REACH, TAKE, TWIST, cost
from arena_engine.games.take_that.rules import TakeThat
from arena_engine.state import BY_SEAT, State
from arena_engine.tactics import Tactics, power

TWISTING: Final = 7.9
TAKING: Final = -1.8
TAKING_COST: Final = 1.0  # For each point that the row costs.
TOAD: Final = 0.77
MIRROR_HELD: Final = -0.28  # For laying a card whose mirror image we hold.
MIRROR_UNSEEN: Final = -1.7  # For laying one that somebody else may twist away.
FOLLOWER: Final = -6.4  # For the share of the unseen cards that could be laid next.
NEXT_STUCK: Final = 0.28  # For each point that the next seat will probably have to take.
NEXT_STUCK_BASE: Final = 4.2  # For making it take the row at all.
HOLE: Final = -0.17  # For each number that the hand can then no longer follow.
OWN_FOLLOWER: Final = 0.28  # For each card of ours that could be laid next.
SWING_PER_ROUND: Final = 12.0
TRUST: Final = 0.2
HORIZON: Final = 12  # A round is long, and what happens later than this is mostly noise.


def _hole(below: i64, above: i64) -> i64:
    """How many numbers between two cards are out of the reach of both."""
    return max(above - below - 2 * REACH - 1, i64(0))


@final
class TakeThatTactics(Tactics):
    hand: vec[i64]
    unseen: vec[i64]

    def look_at(self, state: State) -> None:
        game = cast(TakeThat, state)
        self.hand = game.hands[game.to_move]
        self.row_cost = float(cost(game.row))
        unseen = COPIES[:]
        for entry in game.history:
            unseen[entry % BY_SEAT % TWIST] = 0
        for card in self.hand:
            unseen[card] = 0
        self.unseen = unseen
        self.unseen_count = float(game.pile_size() + (game.players - 1) * len(self.hand) + game.players)  # Roughly.

    def appeal(self, move: i64) -> float:
        if move == TAKE:
            return TAKING - TAKING_COST * self.row_cost
        if move > TWIST:
            return TWISTING
        hand, unseen = self.hand, self.unseen
        followers: i64 = 0
        for card in range(move - REACH, min(move + REACH + 1, len(unseen))):
            followers += unseen[card]
        share = float(followers) / self.unseen_count
        appeal = FOLLOWER * share + power(1 - share, len(hand)) * (NEXT_STUCK_BASE + NEXT_STUCK * self.row_cost)
        below: i64 = DECK[0] - REACH - 1
        above: i64 = DECK[-1] + REACH + 1
        for card in hand:
            if move - REACH <= card <= move + REACH and card != move:
                appeal += OWN_FOLLOWER
            if card < move:
                below = card
            elif move < card < above:
                above = card
        appeal += HOLE * float(_hole(below, above) - _hole(below, move) - _hole(move, above))
        mirror = MIRROR[move]
        if mirror == move:
            return appeal + TOAD
        if unseen[mirror]:
            return appeal + MIRROR_UNSEEN
        return appeal + MIRROR_HELD if mirror in hand else appeal

    def trust(self) -> float:
        return TRUST

    def horizon(self) -> i64:
        return HORIZON

    def swing(self, state: State) -> float:
        game = cast(TakeThat, state)
        rest_of_round = float(game.pile_size() + 4) / 50
        return SWING_PER_ROUND * sqrt(float(game.rounds - game.round - 1) + rest_of_round)
