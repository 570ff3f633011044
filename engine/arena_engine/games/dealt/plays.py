"""Which cards of a hand may be played in Dealt: first the rule, then a faster form of it."""

from itertools import product
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from arena_engine.bits import lowest_bit
from arena_engine.games.dealt.moves import (
    BY_KIND,
    DEEDS,
    DRAW,
    DRAW_CARD,
    JOKER,
    PAIR,
    POSITIONS,
    RUN2,
    RUN3,
    SOLO,
    STOP,
    STOP_ACTION,
    STOP_CARD,
    TRIPLE,
    VALUES,
)


def deeds_of(cards: list[int]) -> set[int]:
    """Every combination that these one to three cards can be played as."""
    if max(cards) > JOKER:
        return set()
    deeds = set()
    for values in product(*[list(range(1, VALUES + 1)) if card == JOKER else [card] for card in cards]):
        top = max(values)
        if min(values) == top:
            deeds.add([SOLO, PAIR, TRIPLE][len(cards) - 1] * BY_KIND + top)
        elif sorted(values) == list(range(top - len(cards) + 1, top + 1)):
            deeds.add((RUN2 if len(cards) == 2 else RUN3) * BY_KIND + top)
    return deeds


def plays_by_rule(hand: list[int], to_beat: int) -> list[int]:
    """The moves that play cards: `stop`, `draw`, and neighbours that beat the deed `to_beat` (0 for none).

    Games call `quick_plays`, which a test holds equal to this.
    """
    moves = []
    for position, card in enumerate(hand):
        if card in (STOP_CARD, DRAW_CARD):
            deeds = {(STOP if card == STOP_CARD else DRAW) * BY_KIND}
        else:
            deeds = {
                deed for size in (1, 2, 3) for deed in deeds_of(hand[position : position + size]) if deed > to_beat
            }
        moves += [list(DEEDS).index(deed) * POSITIONS + position for deed in sorted(deeds)]
    return moves


# The faster form. There are 60 combinations, so a set of them fits in one integer, with the weakest in the lowest bit.
# A few shifts and ANDs of the cards' value masks then find all of a position's combinations at once.
ANY_VALUE: Final = (1 << VALUES) - 1
# For each card, a bit mask of the values that it can stand for.
STANDS_FOR: Final = vec[i64]([0] + [1 << bit for bit in range(VALUES)] + [ANY_VALUE, 0, 0])


def _tops_of_runs(a: i64, b: i64) -> i64:
    """The higher value of each run of two that cards with the value masks `a` and `b` can make."""
    return (a & (b << 1)) | (b & (a << 1))


def combinations(a: i64, b: i64, c: i64) -> i64:
    """A bit for each combination that starts with the first of three neighbouring cards, given their value masks."""
    run2 = _tops_of_runs(a, b)
    run3 = (c & (run2 << 1)) | (b & (_tops_of_runs(a, c) << 1)) | (a & (_tops_of_runs(b, c) << 1))
    return a | (run2 << VALUES) | ((a & b) << 2 * VALUES) | (run3 << 3 * VALUES) | ((a & b & c) << 4 * VALUES)


def quick_plays(hand: vec[i64], to_beat: i64) -> vec[i64]:
    """The same moves as `plays_by_rule`, in the same order."""
    beaten = i64(0) if to_beat == 0 else (to_beat // BY_KIND - 1) * VALUES + to_beat % BY_KIND
    moves = vec[i64](capacity=40)
    size: i64 = len(hand)
    second = STANDS_FOR[hand[0]] if size > 0 else i64(0)
    third = STANDS_FOR[hand[1]] if size > 1 else i64(0)
    for position in range(size):
        first, second = second, third
        third = STANDS_FOR[hand[position + 2]] if position + 2 < size else i64(0)
        if first == 0:
            moves = append(moves, (STOP_ACTION + hand[position] - STOP_CARD) * POSITIONS + position)
        # Shifting down and up again clears the combinations that are too weak.
        actions = combinations(first, second, third) >> beaten << beaten
        while actions != 0:
            moves = append(moves, lowest_bit(actions) * POSITIONS + position)
            actions &= actions - 1
    return moves
