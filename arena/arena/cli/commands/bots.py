"""`arena bots`: the bots on a server."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import SERVER, Json, Server, Token
from arena.terminal import note

Bot = Annotated[str, typer.Argument(metavar="BOT", help="name or owner/name, perhaps with a version: @3 or v3.")]


def register(app: typer.Typer) -> None:
    bots = typer.Typer(help="The bots on a server, and their versions.")
    bots.command("list")(list_bots)
    for command in (retire, restore, choose, download, failure, play):
        bots.command()(command)
    app.add_typer(bots, name="bots", rich_help_panel=SERVER)


def list_bots(
    every: Annotated[bool, typer.Option("--all", help="Every version there has been.")] = False,
    json: Json = False,
    server: Server = None,
    token: Token = None,
) -> None:
    """List the versions that are playing or on trial, and each owner's entry for a final."""
    from arena.cli.display import local_time, print_list
    from arena.client.calls import Client
    from arena_protocol.v1 import arena_pb2 as pb

    with Client(server, token) as client:
        versions = client.stub.ListBots(pb.ListBotsRequest(all_versions=every), metadata=client.metadata).versions
    rows = [
        {
            **{key: getattr(version, key) for key in ("bot", "version", "digest", "dials_in", "connected", "entry")},
            "practice": version.practice,
            "hidden": version.hidden,
            "submissions": list(map(local_time, version.submissions)),
            "state": pb.BotState.Name(version.state).rpartition("_")[2].lower(),
            "games": list(version.games),
            "submitted": local_time(version.submitted),
        }
        for version in versions
    ]
    rare = [column for column in ("practice", "hidden") if any(row[column] for row in rows)]
    print_list("bots", ("bot", "version", "state", "entry", *rare, "dials_in", "connected"), rows, json)


def retire(bot: Bot, server: Server = None, token: Token = None) -> None:
    """Take a bot off the ladder. Submitting it again brings it back."""
    from arena.client.calls import Client
    from arena_protocol.v1.arena_pb2 import RetireBotRequest

    with Client(server, token) as client:
        note(f"{client.stub.RetireBot(RetireBotRequest(bot=bot), metadata=client.metadata).version.bot} is retired.")


def choose(bot: Bot, server: Server = None, token: Token = None) -> None:
    """Pick your entry for a final. With no @version, it follows the bot's later versions."""
    from arena.client.calls import Client
    from arena_protocol.v1.arena_pb2 import ChooseBotRequest

    with Client(server, token) as client:
        version = client.stub.ChooseBot(ChooseBotRequest(bot=bot), metadata=client.metadata).version
    note(f"A final would enter {version.bot} v{version.version}.")


def download(
    bot: Bot,
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="A new file.")],
    server: Server = None,
    token: Token = None,
) -> None:
    """Save a version's files."""
    from arena.cli.display import save_new
    from arena.client.calls import Client
    from arena_protocol.v1.arena_pb2 import DownloadBotRequest

    with Client(server, token) as client:
        archive = b"".join(
            piece.chunk for piece in client.stub.DownloadBot(DownloadBotRequest(bot=bot), metadata=client.metadata)
        )
    save_new(file, archive)


def restore(bot: Bot, server: Server = None, token: Token = None) -> None:
    """Go back to an earlier version, such as fox@1, at once. It counts as a submission."""
    from arena.client.calls import Client

    with Client(server, token) as client:
        version = client.ask("RestoreBot", bot=bot).version
    note(f"{version.bot} v{version.version} is playing. A final would {'' if version.entry else 'not '}enter it.")


def failure(bot: Bot, server: Server = None, token: Token = None) -> None:
    """Print the record of the match in which a version failed its trial, for `arena replay` and `arena debug`."""
    from arena.client.calls import Client

    with Client(server, token) as client:
        print(client.ask("GetFailedMatch", bot=bot).record)


def play(
    bot: Bot,
    game: Annotated[str, typer.Option("--game", metavar="G", help="The game.", show_default="its first")] = "",
    server: Server = None,
    token: Token = None,
) -> None:
    """Play one unrated game against copies of your team's bot."""
    from arena.cli import own_bot_game
    from arena.client.calls import Client

    with Client(server, token) as client:
        own_bot_game.play(client, bot, game)
