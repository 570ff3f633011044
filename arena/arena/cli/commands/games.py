"""Games and records: `games`, `play` and `replay`."""

import json
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Final

import typer

from arena.cli import options as shared
from arena.terminal import note_build, out
from arena.wording import describe_setup
from arena_engine.errors import ArenaError, quoted

if TYPE_CHECKING:
    from arena_engine import Game
    from arena_engine.records import Replay

_GAME: Final = "An id, a published title, a game's file or folder, or openspiel:NAME."
_NOTE_LENGTH: Final = 2000


def register(app: typer.Typer) -> None:
    for command in (games, play, replay, engine):
        app.command(rich_help_panel=shared.GAMES)(command)


def games(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help=f"{_GAME} `openspiel` lists those.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Run the contract test. The status is 1 if it fails.")] = False,
    players: shared.Players = None,
    option: shared.GameOptions = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE.zip", help="Keep the game's files, which --game then takes.")
    ] = None,
    server: shared.Server = None,
    token: shared.Token = None,
) -> None:
    """List the games, show one game's rules and options, or check a game."""
    from arena.rulebook import page

    if (check or save or option or players is not None) and game is None:
        raise ArenaError("Name a game, as in: arena games ./duel --check")
    if game is None:
        _list_games()
    elif game.strip().lower().removesuffix(":") == "openspiel":
        from arena_engine.general.spiel_game import playable_names

        print("\n".join(playable_names()))
    elif check:
        from arena.workbench.game_checking import check_game
        from arena_tournaments.readers.tournament_file import split_options

        if not check_game(_found(game, server, token), players, split_options(option)):
            raise typer.Exit(1)
    elif save:
        _save(_found(game, server, token), save)
    elif out.is_terminal:
        from rich.markdown import Markdown

        out.print(Markdown(page(_found(game, server, token))))
    else:
        print(page(_found(game, server, token)), end="")


def _found(name: str, server: str | None, token: str | None) -> "Game":
    """A server is asked only for a game that this machine does not have."""
    from arena_engine import load_game
    from arena_engine.general.loading import checked_name
    from arena_engine.general.names import game_id

    try:
        checked_name(name)
    except ArenaError:
        if not server:
            raise
        from arena.client.calls import Client

        with Client(server, token) as client:
            return client.game(game_id(name))
    return load_game(name)


def _save(game: "Game", file: Path) -> None:
    from arena.cli.display import save_new
    from arena_engine.general.plain_game import FileGame

    if not isinstance(game, FileGame):
        raise ArenaError(f"{game.id} has no files to save. Play it with --game {game.id}.")
    if file.suffix.lower() != ".zip":
        raise ArenaError(f"{file}: a game is saved as a zip file. Name one, such as {game.id}.zip.")
    save_new(file, game.files.archive())


def _list_games() -> None:
    from rich.table import Column, Table

    from arena_engine.games import GAMES
    from arena_engine.general.loading import installed

    table = Table(Column("Game", no_wrap=True), "Seats", "Options", "Published as", box=None, pad_edge=False)
    for game in GAMES.values():
        seats = f"{game.seats[0]}-{game.seats[-1]}"
        table.add_row(game.id, seats, ", ".join(option.name for option in game.options), ", ".join(game.titles))
    for id, entry in installed().items():
        table.add_row(id, "", "", f"the package {entry.dist.name}" if entry.dist else "")
    out.print(table)
    out.print("\n`arena games GAME` shows a game's rules, and `arena games openspiel` lists OpenSpiel's games.")
    out.print("`arena new game DIR` starts one of your own.")


def play(
    game: Annotated[str, typer.Argument(metavar="GAME", help=_GAME)],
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
    from arena_tournaments.bot_files import local_bots
    from arena_tournaments.model.settings import setups_for
    from arena_tournaments.readers.tournament_file import split_options

    (setup,) = setups_for([game], players, split_options(option))
    found = [local_bots.find_bot(spec) for spec in bot or [setup.game.stand_in]]
    bots = local_bots.enter(found, on_build=note_build)
    TerminalGame(setup, seat, bots, seed or secrets.token_hex(4)).play()


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Records, as `arena export` writes them.")],
    as_json: shared.Json = False,
    game: shared.RecordedGames = None,
    data: shared.Data = shared.DEFAULT_DATA,
) -> None:
    """Check recorded games against the rules, and show them move by move."""
    from arena.cli.own_games import OwnGames
    from arena_tournaments.readers.records import read_replays

    for number, played in enumerate(read_replays(file, OwnGames(game, data)), 1):
        print(json.dumps(_summary(played)) if as_json else "\n".join(_lines(number, played)))


def _summary(game: "Replay") -> dict[str, Any]:
    from arena_engine.general.state import legal_texts

    turns = zip(game.turns, game.positions(), strict=False)
    return {
        "turns": [{"seat": turn.seat, "legal": legal_texts(state)} for turn, state in turns],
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
        if position["round"] != shown_round and not setup.game.is_general:
            shown_round = position["round"]
            yield f"Round {shown_round + 1}"
            for seat, hand in enumerate(position.get("hands", ())):
                yield f"      Seat {seat} holds {setup.game.notation.name_cards(hand)}."
        for fault in game.faults:
            if fault.turn == turn:
                yield f"      Seat {fault.seat} has a fault of kind {quoted(fault.kind)}: {quoted(fault.message, 200)}"
        if turn < len(game.turns):
            yield f"{turn:4}  {' '.join(state.narrate(game.turns[turn].move))}"
        for note in (note for note in game.notes if note.turn == turn):
            parts = [quoted(note.text, _NOTE_LENGTH)] if note.text else []
            parts += [quoted(note.numbers, _NOTE_LENGTH)] if note.numbers else []
            yield f"      Seat {note.seat} notes {' '.join(parts)}"
    if game.ranks is None:
        yield "The game is unfinished.\n"
    else:
        yield f"Ranks: {', '.join(f'{rank} for Seat {seat}' for seat, rank in enumerate(game.ranks))}.\n"


def engine() -> None:
    """Answer JSON lines about a bot's turn: samples, legal moves, playouts and search. A bot starts it."""
    from arena_bots.look_ahead import serve

    serve()
