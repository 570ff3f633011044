"""The cards and moves of Dealt, and finding the combinations in a hand.

A move is an action at a position: `action * POSITIONS + position`. The combinations are the first 60 actions, weakest
first, so a set of them fits in one integer, a bit each, and a few shifts find all that some cards can be.
"""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from arena_engine.cards import from_lists
from arena_engine.notation import MoveParts, Notation

VALUES: Final = 12
JOKER: Final = 13
STOP_CARD: Final = 14
DRAW_CARD: Final = 15
CARD_CODES: Final = 16

# The kinds of action, as views number them.
SOLO: Final = 1
RUN2: Final = 2
PAIR: Final = 3
RUN3: Final = 4
TRIPLE: Final = 5
STOP: Final = 6
DRAW: Final = 7
INSERT: Final = 8
TAKE: Final = 9
KIND_NAMES: Final = ("", "solo", "run2", "pair", "run3", "triple", "stop", "draw", "insert", "take")
CARDS_PLAYED: Final = vec[i64]([0, 1, 2, 2, 3, 3, 1, 1, 0, 0])

# What each action does, as `kind * 100 + value`. Among combinations, the greater deed beats the lesser.
BY_KIND: Final = 100
DEEDS: Final = vec[i64](
    [kind * BY_KIND + value for kind in range(SOLO, TRIPLE + 1) for value in range(1, VALUES + 1)]
    + [STOP * BY_KIND, DRAW * BY_KIND, INSERT * BY_KIND]
    + [TAKE * BY_KIND + card for card in range(1, CARD_CODES)]
)
STOP_ACTION: Final = 60  # `draw` is the next.
INSERT_ACTION: Final = 62  # Taking a reserve card is this plus the card.

# A hand of 10 can gain 2 reserve cards and 6 drawn ones, and has to play a card to draw.
POSITIONS: Final = 17
MOVE_COUNT: Final = (INSERT_ACTION + CARD_CODES) * POSITIONS

ANY_VALUE: Final = (1 << VALUES) - 1
# For each card, the values it can stand for, a bit each.
STANDS_FOR: Final = vec[i64]([0] + [1 << bit for bit in range(VALUES)] + [ANY_VALUE, 0, 0])
# No two of the 60 bits leave the same remainder when divided by 67, which makes this a quick way to number them.
_BITS: Final = {(1 << action) % 67: action for action in range(STOP_ACTION)}
ACTION_OF_BIT: Final = vec[i64]([_BITS.get(remainder, 0) for remainder in range(67)])
# For each move that adds a card, it and the same action at every earlier position.
_UP_TO: Final = from_lists(
    [list(range(move - move % POSITIONS, move + 1)) for move in range(INSERT_ACTION * POSITIONS, MOVE_COUNT)]
)


def _tops_of_runs(a: i64, b: i64) -> i64:
    return (a & (b << 1)) | (b & (a << 1))


def combinations(a: i64, b: i64, c: i64) -> i64:
    """The combinations that start with the first of three neighbouring cards, given what each can stand for."""
    run2 = _tops_of_runs(a, b)
    run3 = (c & (run2 << 1)) | (b & (_tops_of_runs(a, c) << 1)) | (a & (_tops_of_runs(b, c) << 1))
    return a | (run2 << VALUES) | ((a & b) << 2 * VALUES) | (run3 << 3 * VALUES) | ((a & b & c) << 4 * VALUES)


def plays(hand: vec[i64], to_beat: i64) -> vec[i64]:
    """The moves that play cards from `hand`: combinations above the deed `to_beat` (0 for none), `stop` and `draw`."""
    beaten = i64(0) if to_beat == 0 else (to_beat // BY_KIND - 1) * VALUES + to_beat % BY_KIND
    moves = vec[i64](capacity=40)
    size = len(hand)
    for position in range(size):
        card = hand[position]
        if card >= STOP_CARD:
            moves = append(moves, (STOP_ACTION + card - STOP_CARD) * POSITIONS + position)
            continue
        second = STANDS_FOR[hand[position + 1]] if position + 1 < size else i64(0)
        third = STANDS_FOR[hand[position + 2]] if position + 2 < size else i64(0)
        actions = combinations(STANDS_FOR[card], second, third) >> beaten << beaten
        while actions != 0:
            weakest = actions & -actions
            moves = append(moves, ACTION_OF_BIT[weakest % 67] * POSITIONS + position)
            actions ^= weakest
    return moves


def at_any_position(action: i64, hand_size: i64) -> vec[i64]:
    """An action that adds a card, made before, between or after the cards of a hand."""
    return _UP_TO[(action - INSERT_ACTION) * POSITIONS + hand_size]


def deed_name(deed: int) -> str:
    kind, value = divmod(deed, BY_KIND)
    return f"{KIND_NAMES[kind]} {NOTATION.card_name(value)}" if value else KIND_NAMES[kind]


def move_parts(move: int) -> MoveParts:
    action, position = divmod(move, POSITIONS)
    kind, value = divmod(int(DEEDS[action]), BY_KIND)
    if value == 0:
        return {"kind": KIND_NAMES[kind], "position": position}
    return {"kind": KIND_NAMES[kind], "card" if kind == TAKE else "value": value, "position": position}


NOTATION: Final = Notation(
    card_names={**{card: str(card) for card in range(1, JOKER)}, JOKER: "X", STOP_CARD: "stop", DRAW_CARD: "draw"},
    card_fields=("hand", "reserves", "known", "drawn", "played", "unseen"),
    move_count=MOVE_COUNT,
    move_parts=move_parts,
    deed_name=deed_name,
)
