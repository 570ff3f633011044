"""The cards and moves of Dealt: their codes and names. A move is `action * POSITIONS + position`."""

from typing import Final

from librt.vecs import vec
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
STOP_ACTION: Final = 60  # The combinations come before it, weakest first, and `draw` comes next.
INSERT_ACTION: Final = 62  # Taking a reserve card is this plus the card.

# A hand has at most 17 cards: 10, plus 2 reserve cards and 6 drawn ones, less at least 1 played before drawing.
POSITIONS: Final = 17
MOVE_COUNT: Final = (INSERT_ACTION + CARD_CODES) * POSITIONS

# The results of `at_any_position`, built once to save an allocation each turn.
_UP_TO: Final = from_lists(
    [list(range(move - move % POSITIONS, move + 1)) for move in range(INSERT_ACTION * POSITIONS, MOVE_COUNT)]
)


def at_any_position(action: i64, hand_size: i64) -> vec[i64]:
    """An action that adds a card, made before, between or after the cards of a hand."""
    return _UP_TO[(action - INSERT_ACTION) * POSITIONS + hand_size]


def deed_name(deed: int) -> str:
    kind, value = divmod(deed, BY_KIND)
    return f"{KIND_NAMES[kind]} {NOTATION.card_name(value)}" if value else KIND_NAMES[kind]


def _combination_name(deed: int) -> str:
    return deed_name(deed) if deed else "-"


def _combination_names(deeds: list[int]) -> str:
    return " | ".join([_combination_name(deed) for deed in deeds])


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
    field_texts={"to_beat": _combination_name, "combinations": _combination_names},
)
