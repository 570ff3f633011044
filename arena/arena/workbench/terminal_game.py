"""`arena play`: one match between a person at the terminal and bots."""

import math
import sys
from collections.abc import Sequence
from itertools import cycle
from typing import Final

from rich.columns import Columns
from rich.markdown import Markdown
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from arena.rulebook import page
from arena.terminal import out
from arena.wording import describe_setup
from arena.workbench.drawings import draw
from arena.workbench.opponents import programs_at
from arena.workbench.typed_moves import labels, read_choice
from arena_bots.house import house_bot
from arena_engine import Setup
from arena_engine.errors import ArenaError
from arena_engine.rng import Rng
from arena_protocol.turns import TurnEncoder
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.text import printable
from arena_tournaments.referee.match import House, Match

HELP: Final = """\
Type a move's number in the list, or the move itself. Enough of it to tell it from the others will do.
  hint   what a house bot would play
  board  draw the board again
  rules  the rules of the game
  quit   leave the game"""
_LONGEST_LINE: Final = 200
_PERSON: Final = 0  # No entrant has this id.


class TerminalGame:
    """The referee's `Match` plays the game. A second state follows it, to tell each move as this seat sees it."""

    def __init__(self, setup: Setup, seat: int, bots: Sequence[Entrant], seed: str) -> None:
        if not 0 <= seat < setup.players:
            raise ArenaError(f"There is no seat {seat}: the seats are 0 to {setup.players - 1}.")
        if len(bots) >= setup.players:
            raise ArenaError(
                f"{len(bots)} bots and you do not fit {setup.players} seats. Name fewer, or raise --players."
            )
        for bot in bots:
            if not bot.plays(setup.game.id):
                raise ArenaError(f"{bot.name} does not play {setup.game.id}. It plays {', '.join(bot.games)}.")
        self._setup, self._seat, self._seed = setup, seat, seed
        self._key = Key.new(seed).for_game(setup.game.id)
        others = [other for other in range(setup.players) if other != seat]
        self._bots = dict(zip(others, cycle(bots)))
        seats = range(setup.players)
        self._names = [f"Seat {n} ({printable(self._bots[n].name) if n != seat else 'you'})" for n in seats]
        deal = Deal(0, tuple(_PERSON if n == seat else self._bots[n].id for n in seats))
        state = setup.new_game(self._key.deal_seed(0))
        self._match = Match(setup, self._key, deal, 0, state, House.stand_in(setup))
        self._stand_in = setup.game.stand_in
        for number, bot in self._bots.items():
            if not bot.is_program:
                self._match.hand_to(House.of(bot.source, setup), number)
        self._told = self._match.state.clone()
        self._moves_told = 0

    def play(self) -> None:
        match, encoder = self._match, TurnEncoder(self._setup)
        _say(f"{describe_setup(self._setup)}. You are seat {self._seat}. Type help, rules or quit at any turn.")
        programs = {seat: bot for seat, bot in self._bots.items() if bot.is_program}
        with programs_at(programs, self._setup) as ask:
            while self._advance():
                if match.seat != self._seat:
                    seed = self._key.turn_seed(0, 0, match.playthrough.turn())
                    turn = encoder.turn_in(match.state, self._key.match_id(0, 0), seed)
                    if failure := match.reply(ask(match.seat, turn)):
                        problem = f"{self._names[match.seat]} has a fault, {failure.kind}: {failure.message}"
                        _say(f"{problem}. It ranks last, and {self._stand_in} plays on for it.", "red")
                elif (move := self._ask_person()) is not None:
                    match.reply(move)
                else:
                    _say("You left the game.")
                    break
            else:
                self._show_result()
        _say(printable(f"The same cards again: --seed {self._seed}"), "dim")

    def _advance(self) -> bool:
        """Plays and tells the moves that need no asking. False once the game is over."""
        self._tell()
        self._match.advance(math.inf)
        self._tell()
        return not self._match.state.is_over()

    def _tell(self) -> None:
        for move in self._match.playthrough.moves()[self._moves_told :]:
            mine = self._told.seat() == self._seat
            forced = " That was your only move." if mine and len(self._told.legal_moves()) == 1 else ""
            deed, *effects = self._told.narrate(move, self._seat, self._names)
            _say(deed + forced, "bold" if mine else "")
            for effect in effects:
                _say(f"  {effect}", "cyan")
            self._told.apply(move)
        self._moves_told = self._match.playthrough.turn()

    def _ask_person(self) -> int | None:
        """None if they leave."""
        state, legal = self._match.state, sorted(self._match.state.legal_moves())
        menu = [state.move_name(move) for move in legal]
        self._show_board(menu)
        while (text := _read_line()) is not None:
            match text.strip().lower():
                case "quit" | "q" | "exit":
                    break
                case "help" | "h" | "?":
                    _say(HELP)
                case "rules":
                    out.print(Markdown(page(self._setup.game)))
                case "board" | "table" | "":
                    self._show_board(menu)
                case "hint":
                    choose = house_bot(self._stand_in).policy(self._setup.game)
                    move = choose(state.view(self._seat), state.legal_moves(), Rng(0))
                    _say(f'{self._stand_in} would choose "{state.move_name(move)}" ({legal.index(move) + 1}).')
                case _:
                    try:
                        return legal[read_choice(text, menu)]
                    except ArenaError as error:
                        _say(str(error), "yellow")
        return None

    def _show_board(self, menu: Sequence[str]) -> None:
        view = self._match.state.view(self._seat)
        title = self._setup.game.id + ("" if self._setup.game.is_general else f", round {view.round + 1}")
        out.print(Panel(draw(view, self._names), title=title, title_align="left", border_style="green", expand=False))
        choices = (Text.assemble((label, "bold cyan"), name) for label, name in zip(labels(menu), menu, strict=True))
        out.print(Columns(choices, padding=(0, 2)))

    def _show_result(self) -> None:
        played = self._match.played()
        table = Table("Rank", "", "Score", box=None, pad_edge=False)
        for seat in sorted(range(self._setup.players), key=played.ranks.__getitem__):
            row = (str(played.ranks[seat]), Text(self._names[seat]), str(played.scores[seat]))
            table.add_row(*row, style="bold" if seat == self._seat else None)
        out.print(Panel(table, title="Result", title_align="left", border_style="green", expand=False))


def _say(text: str, style: str = "") -> None:
    out.print(Text(text, style), soft_wrap=True)


def _read_line() -> str | None:
    """None at the end of the input. What a line holds past its limit is dropped."""
    print("Your move: ", end="", flush=True)
    line = rest = sys.stdin.buffer.readline(_LONGEST_LINE) if sys.stdin else b""
    while len(rest) == _LONGEST_LINE and not rest.endswith(b"\n"):
        rest = sys.stdin.buffer.readline(_LONGEST_LINE)
    if not (line and sys.stdin.isatty()):
        print()
    return line.decode(errors="replace") if line else None
