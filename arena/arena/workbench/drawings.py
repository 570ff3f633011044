"""A seat's view of each game drawn in the terminal. Colour only repeats what the text says."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import singledispatch
from typing import Final

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from arena_engine import View
from arena_engine.errors import counted
from arena_engine.games.dealt import DealtView
from arena_engine.games.dealt import moves as dealt
from arena_engine.games.null_and_void import NullAndVoidView
from arena_engine.games.null_and_void import rules as null_and_void
from arena_engine.games.take_that import TakeThatView
from arena_engine.games.take_that import moves as take_that
from arena_engine.games.thirteen import ThirteenView
from arena_engine.games.thirteen import cards as thirteen
from arena_engine.games.tightrope import TightropeView
from arena_engine.games.tightrope import rules as tightrope

Cell = Text | str | int

PLAIN: Final = "black on bright_white"
BLUE: Final = "bright_white on blue"
GREEN: Final = "black on green"
PURPLE: Final = "bright_white on magenta"
RED: Final = "bright_white on red"
YELLOW: Final = "black on bright_yellow"
_CARDS_A_LINE: Final = 12


@singledispatch
def draw(view: View, names: Sequence[str]) -> RenderableType:
    """A drawing is an extra, registered for a view's class. Any other view is printed."""
    return Text(str(view))


@draw.register
def _tightrope(view: TightropeView, names: Sequence[str]) -> RenderableType:
    def sticks(count: int) -> Text:
        colour = "blue" if count > 0 else "red"
        return Text(f"{abs(count)} {colour}", f"bright_{colour}") if count else Text("0")

    def style(card: int) -> str:
        return PURPLE if card == tightrope.FACE_DOWN else PLAIN

    seats = _seats(
        view, names, Played=_trick(view, view.leader, view.trick, style), Sticks=map(sticks, view.sticks),
        Score=view.scores,
    )  # fmt: skip
    blue, red = sticks(view.stake * view.blue_paid), sticks(-view.stake * view.red_paid)
    stake = Text.assemble("the highest card takes ", blue, ", the lowest ", red)
    return _layout(seats, {"At stake": stake, "Your hand": _cards(view, view.hand, style)})


@draw.register
def _null_and_void(view: NullAndVoidView, names: Sequence[str]) -> RenderableType:
    def style(card: int) -> str:
        return (BLUE, GREEN, PURPLE, RED, YELLOW)[card // null_and_void.VALUES]

    def tops(seat: int) -> list[int]:
        values = view.tops[seat * null_and_void.COLOURS :][: null_and_void.COLOURS]
        return [colour * null_and_void.VALUES + value for colour, value in enumerate(values) if value >= 0]

    piles = [tops(seat) for seat in range(view.players)]
    seats = _seats(
        view, names,
        **({"Team": ("AB"[seat % 2] for seat in range(view.players))} if view.teams else {}),
        Played=_trick(view, view.leader, view.trick, style),
        Piles=(_cards(view, cards, style) for cards in piles),
        Showing=(sum(card % null_and_void.VALUES for card in cards) for cards in piles),
        Score=view.scores,
    )  # fmt: skip
    placed = {"You placed": _cards(view, view.placed, style)} if view.placed else {}
    return _layout(seats, {**placed, "Your hand": _cards(view, view.hand, style)})


@draw.register
def _dealt(view: DealtView, names: Sequence[str]) -> RenderableType:
    def style(card: int) -> str:
        return {dealt.JOKER: YELLOW, dealt.STOP_CARD: RED, dealt.DRAW_CARD: BLUE}.get(card, PLAIN)

    seats = _seats(
        view, names,
        Played=(dealt.deed_name(deed) if deed else "" for deed in view.combinations),
        Cards=(size if playing else "out" for size, playing in zip(view.hand_sizes, view.in_round, strict=True)),
        Reserve=(_cards(view, cards, style) for cards in view.reserves),
        Took=(_cards(view, cards, style) for cards in view.known),
        Tokens=view.tokens,
    )  # fmt: skip
    lines: dict[str, Cell] = {}
    if view.drawn:
        lines["You drew"] = _cards(view, [view.drawn], style)
    elif view.to_beat:
        lines["To beat"] = dealt.deed_name(view.to_beat)
    hand = Table.grid(padding=(0, 1, 0, 0))
    for start in range(0, len(view.hand), _CARDS_A_LINE):
        positions = range(start, min(start + _CARDS_A_LINE, len(view.hand)))
        hand.add_row(*(_cards(view, [view.hand[position]], style) for position in positions))
        hand.add_row(*(f" {position}" for position in positions), style="dim")
    return _layout(seats, {**lines, "Your hand\nPosition": hand})


@draw.register
def _take_that(view: TakeThatView, names: Sequence[str]) -> RenderableType:
    def style(card: int) -> str:
        mirror = take_that.MIRROR[card]
        return GREEN if mirror == card else YELLOW if card in view.hand and mirror in view.row else PLAIN

    penalties = {"Penalties": view.penalty_counts} if view.expert else {}
    seats = _seats(view, names, Cards=view.hand_sizes, **penalties, Score=view.scores)
    row = _cards(view, view.row, style)
    return _layout(
        seats, {"Pile": counted(view.pile_size, "card"), "Row": row, "Your hand": _cards(view, view.hand, style)}
    )


@draw.register
def _thirteen(view: ThirteenView, names: Sequence[str]) -> RenderableType:
    def style(card: int) -> str:
        if thirteen.PLUS_SIGNS[card // 10]:
            return GREEN
        return YELLOW if card >= thirteen.ARROW else BLUE if card >= thirteen.DRAW else PLAIN

    seats = _seats(
        view, names,
        Row=(_cards(view, row, style) for row in view.rows),
        Total=(f"{total} of {limit}" for total, limit in zip(view.totals, view.limits, strict=True)),
        Bank=view.scores,
        Served=("yes" if served else "" for served in view.served),
    )  # fmt: skip
    pile = counted(view.pile_size, "card") + (", and this is the last round" if view.last_round else "")
    card = _cards(view, [view.card] if view.card else [], style)
    return _layout(seats, {"Pile": pile, "Offered" if view.offered else "To give": card})


def _cards(view: View, cards: Iterable[int], style: Callable[[int], str]) -> Text:
    names = view.notation().card_names
    return Text(" ").join(Text(f"[{names.get(card, '?')}]", style(card)) for card in cards) or Text("-", "dim")


def _trick(view: View, leader: int, trick: list[int], style: Callable[[int], str]) -> list[Text]:
    """Each seat's card in the trick."""
    places = ((seat - leader) % view.players for seat in range(view.players))
    return [_cards(view, trick[place : place + 1], style) for place in places]


def _seats(view: View, names: Sequence[str], **columns: Iterable[Cell]) -> Table:
    table = Table("", *columns, box=None, pad_edge=False, header_style="dim")
    for seat, cells in enumerate(zip(*columns.values(), strict=True)):
        table.add_row(Text(names[seat], "bold" if seat == view.seat else ""), *map(_text, cells))
    return table


def _layout(seats: Table, lines: Mapping[str, Cell | Table]) -> Group:
    rest = Table.grid(padding=(0, 2))
    rest.add_column(style="dim", no_wrap=True)
    for label, content in lines.items():
        rest.add_row(label, content if isinstance(content, Table) else _text(content))
    return Group(seats, "", rest)


def _text(cell: Cell) -> Text:
    return cell if isinstance(cell, Text) else Text(str(cell))
