"""The cards and moves of Take That, and which moves are legal: first the rule, then a faster form of it."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from arena_engine.bits import lowest_bit
from arena_engine.cards import tally
from arena_engine.notation import MoveParts, Notation

TAKE: Final = 0
TWIST: Final = 100
REACH: Final = 10
TWIST_POINTS: Final = 2
TOAD_COST: Final = 5
DECK: Final = vec[i64]([card for card in range(12, 99) if card % 10])
COPIES: Final = tally(DECK, 100)
MIRROR: Final = vec[i64]([card % 10 * 10 + card // 10 for card in range(100)])


def cost(cards: vec[i64]) -> i64:
    total: i64 = 0
    for card in cards:
        total += TOAD_COST if MIRROR[card] == card else 1
    return total


def move_parts(move: int) -> MoveParts:
    return {"kind": "take"} if move == TAKE else {"kind": "twist" if move >= TWIST else "lay", "card": move % TWIST}


NOTATION: Final = Notation(
    card_names={card: str(card) for card in list(DECK)},
    card_fields=("hand", "row", "unseen"),
    move_count=TWIST + 99,
    move_parts=move_parts,
)


def moves_by_rule(hand: list[int], row: list[int]) -> list[int]:
    """The legal moves, as the rules put it. Games call `quick_moves`, which a test holds equal to this."""
    if not row:
        return hand
    lays = [card for card in hand if abs(card - row[-1]) <= REACH]
    twists = [TWIST + card for card in hand if MIRROR[card] in row]
    return [*lays, *twists, TAKE]


# A card and its mirror image share a bit, so one integer says which cards the row would let a seat twist.
_PAIRS: Final = sorted({min(card, int(MIRROR[card])) for card in list(DECK)})
PAIR_BIT: Final = vec[i64](
    [1 << _PAIRS.index(min(card, int(MIRROR[card]))) if COPIES[card] else 0 for card in range(100)]
)


def quick_moves(hand: vec[i64], row: vec[i64]) -> vec[i64]:
    """`moves_by_rule` with few branches to mispredict: it first marks the hand's legal cards, a bit for each."""
    if len(row) == 0:
        return hand
    pairs: i64 = 0
    for card in row:
        pairs |= PAIR_BIT[card]
    last = row[len(row) - 1]
    lays: i64 = 0
    twists: i64 = 0
    bit: i64 = 1
    for card in hand:
        lays += bit * (i64(card >= last - REACH) & i64(card <= last + REACH))
        twists += bit * i64(pairs & PAIR_BIT[card] != 0)
        bit *= 2
    moves = vec[i64](capacity=8)
    while lays != 0:
        moves = append(moves, hand[lowest_bit(lays)])
        lays &= lays - 1
    while twists != 0:
        moves = append(moves, TWIST + hand[lowest_bit(twists)])
        twists &= twists - 1
    return append(moves, TAKE)
