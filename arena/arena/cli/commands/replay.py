"""`arena replay`: checks records, and shows them move by move."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli import options
from arena.wording import describe_setup
from arena_engine.errors import quoted

if TYPE_CHECKING:
    from arena_engine.records import Replay


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Records, as `arena export` writes them.")],
    as_json: options.Json = False,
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


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=options.GAMES)(replay)
