"""`arena bots play`: a person at the terminal against their team's bot, which the server runs."""

import json
import sys

from arena.client.calls import Client
from arena.terminal import note, out
from arena.workbench.drawings import draw
from arena.workbench.typed_moves import labels, read_choice
from arena_engine.errors import ArenaError
from arena_engine.games import GAMES
from arena_engine.general.view import describe
from arena_protocol.v1.contest_pb2 import OwnBotGame
from arena_tournaments.model.text import printable


def play(client: Client, bot: str, game_id: str) -> None:
    game: OwnBotGame = client.ask("StartOwnBotGame", bot=bot, game=game_id).game
    while True:
        for sentence in game.said:
            print(printable(sentence))
        fields = json.loads(game.view)
        if game.game in GAMES:
            out.print(draw(GAMES[game.game].view_type(**fields), game.names))
        else:
            print("\n".join(map(printable, (game.drawing or describe(fields)).splitlines())))
        if game.ranks:
            print(", ".join(f"{rank}. {name}" for rank, name in sorted(zip(game.ranks, game.names, strict=True))))
            return
        if (move := _ask(list(game.moves))) is None:
            note("You left the game.")
            return
        game = client.ask("PlayOwnBotGame", id=game.id, turn=game.turn, move=move).game


def _ask(menu: list[str]) -> str | None:
    print("  ".join(printable(label.lstrip() + name) for label, name in zip(labels(menu), menu, strict=True)))
    while True:
        print("Your move: ", end="", flush=True)
        if not (line := sys.stdin.readline()) or line.strip().lower() == "quit":
            return None
        try:
            return menu[read_choice(line, menu)]
        except ArenaError as error:
            note(str(error))
