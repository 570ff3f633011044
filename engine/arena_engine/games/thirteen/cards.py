"""The cards and moves of Thirteen: their codes, their names, and what a row adds up to."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.notation import MoveParts, Notation

ACCEPT: Final = 5
REFUSE: Final = 6
DREW: Final = 7
BY_MOVE: Final = 100

# A card's code is its kind plus its value.
ONE_PLUS: Final = 10
TWO_PLUSES: Final = 20
DRAW: Final = 30
ARROW: Final = 40
LIMIT: Final = 50
HAND: Final = 60
BANK_ONE: Final = 70
BANK_TWO: Final = 80
CARD_CODES: Final = 81
NO_CARD: Final = 0
PLUS_SIGNS: Final = vec[i64]([0, 1, 2, 0, 0, 0, 0, 1, 2])  # By kind, which is the tens digit.

BUSTS_AT: Final = 13
BUSTS_WITH_LIMIT_AT: Final = 18
MOST_CARDS: Final = 200

# Each card's code, name and number of copies.
CARDS: Final = (
    [(value, f"{value}", copies) for value, copies in enumerate([5, 6, 5, 5], 1)]
    + [(ONE_PLUS + value, f"{value}+", copies) for value, copies in enumerate([4, 4, 5, 4, 4])]
    + [(TWO_PLUSES + value, f"{value}++", copies) for value, copies in enumerate([3, 4, 4, 4, 3], 1)]
    + [(DRAW + value, f"{value}d", copies) for value, copies in enumerate([4, 4, 5, 4, 4])]
    + [(ARROW, "arrow", 6), (LIMIT, "limit", 5), (HAND, "hand", 8), (BANK_ONE, "+", 6), (BANK_TWO, "++", 3)]
)


def total(row: vec[i64]) -> i64:
    values: i64 = 0
    for card in row:
        values += card % 10
    return values


def limit(row: vec[i64]) -> i64:
    return BUSTS_WITH_LIMIT_AT if i64(LIMIT) in row else BUSTS_AT


def is_bust(row: vec[i64]) -> bool:
    values = total(row)
    return values >= BUSTS_AT and values >= limit(row)


def move_parts(move: int) -> MoveParts:
    return {"kind": "give", "seat": move} if move < ACCEPT else {"kind": "accept" if move == ACCEPT else "refuse"}


def deed_name(deed: int) -> str:
    move, card = divmod(deed, BY_MOVE)
    return f"{'drew' if move == DREW else NOTATION.move_name(move)} ({NOTATION.card_name(card)})"


NOTATION: Final = Notation(
    card_names={code: name for code, name, _ in CARDS},
    card_fields=("card", "rows", "discard", "next_cards", "unseen"),
    move_count=REFUSE + 1,
    move_parts=move_parts,
    deed_name=deed_name,
)
