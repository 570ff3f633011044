"""Thirteen: hand out the cards so that somebody else's row reaches 13."""

from typing import Final

from arena_engine.game import Game
from arena_engine.games.thirteen import greedy
from arena_engine.games.thirteen.cards import CARDS, MOST_CARDS, NOTATION
from arena_engine.games.thirteen.rules import ThirteenView, start
from arena_engine.games.thirteen.tactics import ThirteenTactics
from arena_engine.options import Deck
from arena_engine.protocol import Extras

__all__ = ["GAME", "ThirteenView"]

RULES: Final = """\
Nobody has a hand: each seat has a face-up row and a bank. The dealer takes a packet of one card per seat from the pile,
turns them up one by one, and gives each to a seat that has had none of this packet, itself included. Then the seat on
its left deals. Seat 0 deals first in the first round, seat 1 in the second, and so on.

| Cards | Copies | When a seat receives one |
|---|---|---|
| `1` `2` `3` `4` | 5, 6, 5, 5 | It joins the row. |
| `0+` `1+` `2+` `3+` `4+` | 4, 4, 5, 4, 4 | It joins the row, and has a plus sign. |
| `1++` `2++` `3++` `4++` `5++` | 3, 4, 4, 4, 3 | It joins the row, and has two. |
| `0d` `1d` `2d` `3d` `4d` | 4, 4, 5, 4, 4 | It joins the row. Unless that busts, the pile's top card follows. |
| `arrow` | 6 | It is discarded, along with the row's last card. |
| `limit` | 5 | It joins the row, which now busts at 18 or more. |
| `hand` | 8 | It joins the row. The seat may discard it to refuse a later card. |
| `+` `++` | 6, 3 | It goes straight to the bank. |

The copies of each value in the first four rows are assumed: the printed rules give only each row's total and its range
of values. The option `deck` takes other counts.

A row busts when its digits add up to 13 or more, and that ends the round. The bust seat discards its row, the others
bank their cards with plus signs and discard the rest, and what is left of the packet goes back on the pile. The round
in which the pile runs out is the last. The most plus signs in the bank win; on a tie, the higher sum of banked
digits."""

HOUSE_RULINGS: Final = (
    "`arrow`, `limit`, `hand`, `+` and `++` have the value 0.",
    "Refusing a card uses up the rightmost `hand`.",
    "The moment the pile's last card is taken, the discard, even an empty one, is shuffled into a new pile. This"
    " happens once in a game.",
    "If the new pile cannot supply a draw or a whole packet, the game ends with nobody bust, and every seat banks.",
    "Cards that were once face up stay known to every seat.",
)

CODES: Final = """\
A card's code ends in its value. `1` to `4` are 1 to 4, `0+` to `4+` are 10 to 14, `1++` to `5++` are 21 to 25, and `0d`
to `4d` are 30 to 34. `arrow` is 40, `limit` 50, `hand` 60, `+` 70 and `++` 80.

| Move | Number |
|---|---|
| `give 2` | the seat: 2 |
| `accept` | 5 |
| `refuse` | 6 |

An entry of `history` is `seat * 1000 + move * 100 + card`. There, move 7 says that the seat drew the card."""


STANDARD_DECK: Final = {name: copies for _, name, copies in CARDS}

GAME: Final = Game(
    id="thirteen",
    titles=("Jetzt schlägt's 13!", "Danger 13"),
    designers=("Rüdiger Dorn",),
    seats=range(2, 6),
    rules=RULES,
    house_rulings=HOUSE_RULINGS,
    codes=CODES,
    options=(
        Deck("deck", STANDARD_DECK, "The cards to play with, in place of all the above.", NOTATION, 10, MOST_CARDS),
    ),
    notation=NOTATION,
    start=start,
    extras=Extras(view_type=ThirteenView, samples=True, greedy=greedy.choose, tactics=ThirteenTactics),
)
