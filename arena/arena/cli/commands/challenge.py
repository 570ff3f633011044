"""`arena challenge`: unrated play on a server."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli.options import SERVER, Json, Server, Token
from arena.terminal import note
from arena_engine.errors import ArenaError
from arena_tournaments.model.text import printable

if TYPE_CHECKING:
    from arena.client.calls import Client
    from arena_protocol.v1.contest_pb2 import Challenge

_COLUMNS = ("id", "bot", "rival", "game", "deals", "over", "ahead", "level", "behind")
_POLL_SECONDS = 0.5


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=SERVER)(challenge)


def challenge(
    rival: Annotated[
        str | None, typer.Argument(metavar="[BOT]", help="A house bot, team/name, or your own name@version.")
    ] = None,
    bot: Annotated[
        str, typer.Option("--bot", metavar="B", help="Your bot.", show_default="the one submitted last")
    ] = "",
    game: Annotated[str, typer.Option("--game", metavar="G", help="The game.", show_default="the first")] = "",
    deals: Annotated[int, typer.Option(metavar="K", min=1, max=10, help="Each is played from every seat.")] = 3,
    show: Annotated[int | None, typer.Option(metavar="ID", min=1, max=2**62, help="An earlier challenge.")] = None,
    records: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file for the matches, which `arena replay` shows.")
    ] = None,
    json: Json = False,
    server: Server = None,
    token: Token = None,
) -> None:
    """Play a few unrated deals against another bot on a server. With no BOT, list your team's challenges."""
    from json import dumps

    from arena.cli.display import print_list, save_new
    from arena.client.calls import Client

    if rival and show:
        raise ArenaError("Give a bot to challenge, or --show, but not both.")
    if records and records.exists():
        raise ArenaError(f"--records {records} exists. Name a new file.")
    with Client(server, token) as client:
        if rival:
            show = client.ask("StartChallenge", rival=rival, bot=bot, game=game, deals=deals).challenge.id
            note(f"Waiting for challenge {show}.")
        if not show:
            listed = client.ask("ListChallenges")
            print_list("challenges", _COLUMNS, list(map(_facts, listed.challenges)), json)
            note(f"Your team may start {listed.left} more just now.")
            return
        result = _await(client, show)
    if records:
        save_new(records, "".join(f"{record}\n" for record in result.records).encode())
    facts = _facts(result.challenge)
    if json:
        print(dumps({**facts, "output": result.output}))
        return
    if result.output:
        note(f"Its output:\n{printable(result.output, keep=chr(10)).rstrip()}")
    print("{bot} against {rival} in {game}: ahead {ahead}, level {level}, behind {behind}.".format(**facts))


def _await(client: "Client", id: int) -> Any:
    import time

    while not (result := client.ask("GetChallenge", id=id)).challenge.over:
        time.sleep(_POLL_SECONDS)
    return result


def _facts(challenge: "Challenge") -> dict[str, object]:
    return {key: getattr(challenge.setup if key == "game" else challenge, key) for key in _COLUMNS}
