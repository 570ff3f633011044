"""Games and records: `games`, `play` and `replay`."""

import json
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli import options as shared
from arena.terminal import note_build, out
from arena.wording import describe_setup
from arena_engine.errors import quoted

if TYPE_CHECKING:
    from arena_engine.records import Replay


def register(app: typer.Typer) -> None:
    for command in (games, play, replay):
        app.command(rich_help_panel=shared.GAMES)(command)


def games(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="An id or a published title.")] = None,
) -> None:
    """List the games, or show one game's rules and options."""
    from arena.rulebook import page
    from arena_engine.games import find_game

    if game is None:
        _list_games()
    elif out.is_terminal:
        from rich.markdown import Markdown

        out.print(Markdown(page(find_game(game))))
    else:
        print(page(find_game(game)), end="")


def _list_games() -> None:
    from rich.table import Column, Table

    from arena_engine.games import GAMES

    table = Table(Column("Game", no_wrap=True), "Seats", "Options", "Published as", box=None, pad_edge=False)
    for game in GAMES.values():
        seats = f"{game.seats[0]}-{game.seats[-1]}"
        table.add_row(game.id, seats, ", ".join(option.name for option in game.options), ", ".join(game.titles))
    out.print(table)
    out.print("\n`arena games GAME` shows a game's rules.")


def play(
    game: Annotated[str, typer.Argument(metavar="GAME", help="An id or a published title.")],
    bot: Annotated[
        list[str] | None,
        typer.Option(metavar="B", help="An opponent: a house bot, or your own. Repeatable.", show_default="greedy"),
    ] = None,
    seat: Annotated[int, typer.Option(metavar="N", help="Your seat, from 0.")] = 0,
    players: shared.Players = None,
    option: shared.GameOptions = None,
    seed: shared.Seed = None,
) -> None:
    """Play a game yourself, against bots."""
    from arena.workbench.terminal_game import TerminalGame
    from arena_engine.games import find_game
    from arena_tournaments.bot_files import local_bots
    from arena_tournaments.model.settings import setups_for
    from arena_tournaments.readers.tournament_file import split_options

    (setup,) = setups_for([find_game(game).id], 4 if players is None else players, split_options(option))
    found = [local_bots.find_bot(spec) for spec in bot or ["greedy"]]
    bots = local_bots.enter(found, on_build=note_build)
    TerminalGame(setup, seat, bots, seed or secrets.token_hex(4)).play()


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Records, as `arena export` writes them.")],
    as_json: shared.Json = False,
) -> None:
    """Check recorded games against the rules, and show them move by move."""
    from arena_tournaments.readers.records import read_replays

    for number, game in enumerate(read_replays(file), 1):
        print(json.dumps(_summary(game)) if as_json else "\n".join(_lines(number, game)))


def _summary(game: "Replay") -> dict[str, Any]:
    name = game.setup.game.notation.move_name
    return {
        "turns": [{"seat": turn.seat, "legal": list(map(name, turn.legal))} for turn in game.turns],
        "finished": game.finished,
        "scores": game.scores,
        "ranks": game.ranks,
    }


def _lines(number: int, game: "Replay") -> Iterator[str]:
    setup = game.setup
    yield f"Record {number}: {describe_setup(setup)}"
    for seat, bot in enumerate(game.bots or ()):
        yield f"Seat {seat} is {quoted(bot)}."
    shown_round = None
    for turn, state in enumerate(game.positions()):
        position = state.position()
        if position["round"] != shown_round:
            shown_round = position["round"]
            yield f"Round {shown_round + 1}"
            for seat, hand in enumerate(position.get("hands", ())):
                yield f"      Seat {seat} holds {setup.game.notation.name_cards(hand)}."
        for fault in game.faults:
            if fault.turn == turn:
                yield f"      Seat {fault.seat} has a fault of kind {quoted(fault.kind)}: {quoted(fault.message, 200)}"
        if turn < len(game.turns):
            yield f"{turn:4}  {' '.join(state.narrate(game.turns[turn].move))}"
    if game.ranks is None:
        yield "The game is unfinished.\n"
    else:
        yield f"Ranks: {', '.join(f'{rank} for Seat {seat}' for seat, rank in enumerate(game.ranks))}.\n"
