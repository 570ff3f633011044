"""An entrant's commands on a server: `submit`, `connect`, `logs` and `info`."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import DEFAULT_DATA, SERVER, Data, Json, Server, Token
from arena.terminal import note
from arena_tournaments.model.text import printable

if TYPE_CHECKING:
    from arena_protocol.v1.arena_pb2 import AwaitTrialResponse

Bot = Annotated[str, typer.Argument(metavar="BOT", help="A source file, a folder with a bot.toml, a zip or a tar.gz.")]
Name = Annotated[str | None, typer.Option("--name", metavar="NAME", help="Its name there.", show_default="its own")]


def register(app: typer.Typer) -> None:
    for command in (submit, connect, logs, info):
        app.command(rich_help_panel=SERVER)(command)


def submit(
    bot: Bot,
    name: Name = None,
    wait: Annotated[bool, typer.Option(help="Wait for the trial.")] = True,
    hidden: Annotated[
        bool, typer.Option("--hidden", help="For an organiser: keep a new bot secret, as a milestone's opponent.")
    ] = False,
    server: Server = None,
    token: Token = None,
) -> None:
    """Build a bot, upload it and wait for its trial. Exit status 1 if it is rejected."""
    from arena.client.calls import Client
    from arena_protocol.v1 import arena_pb2 as pb
    from arena_tournaments.bot_files import build_bot, load_bot, pack
    from arena_tournaments.bot_files.archive import check_holds_no_key

    package = load_bot(bot)
    with Client(server, token) as client:
        platform = client.info().platform
        if package.build:
            note(f"Building {package.name} for {platform}.")
            build_bot(package, platform)
        check_holds_no_key(package)
        version = client.submit(name or package.name, pack(package), hidden)
        label = f"{version.bot} v{version.version}"
        rejected = False
        if version.practice:
            note("The deadline has passed, so no final will enter this version. It is for practice.")
        if version.state == pb.BOT_STATE_ACTIVE:
            print(f"{label} is these very files, and is playing.")
        elif wait:
            note(f"{label} is uploaded. Waiting for its trial.")
            rejected = _report_trial(label, client.await_trial(version))
        else:
            print(f"{label} is uploaded, and on trial.")
        entry = client.entry_of(version.bot.partition("/")[0])
    if version.hidden:
        note("It is hidden: only organisers know of it, and it plays only in milestones.")
    elif entry is None:
        note("As things stand, a final would enter none of your bots.")
    else:
        is_this = (entry.bot, entry.version) == (version.bot, version.version)
        remedy = "" if is_this or rejected or version.practice or not wait else " `arena bots choose` picks another."
        note(f"As things stand, a final would enter {entry.bot} v{entry.version}.{remedy}")
    if rejected:
        raise typer.Exit(1)


def _report_trial(label: str, trial: "AwaitTrialResponse") -> bool:
    """True if the version is rejected."""
    from arena.workbench.fault_report import describe_output
    from arena_protocol.v1 import arena_pb2 as pb

    if trial.version.state == pb.BOT_STATE_REJECTED:
        if output := describe_output(trial.output):
            note(f"Its output:\n{output}")
        print(f"{label} is rejected, and any earlier version plays on. The cause: {_lines(trial.reason)}")
        return True
    if trial.version.state == pb.BOT_STATE_ACTIVE:
        print(f"{label} passed its trial{'' if trial.version.hidden else ', and is on the ladder'}.")
    else:
        print(f"{label} was replaced or retired during its trial.")
    return False


def connect(bot: Bot, name: Name = None, server: Server = None, token: Token = None) -> None:
    """Play a bot on a server's ladder from this machine, until Ctrl-C."""
    import asyncio

    from arena.client.calls import Client
    from arena.client.relay import BotEnded, Relay
    from arena_tournaments.bot_files import build_bot, load_bot

    package = load_bot(bot)
    with Client(server, token) as client:
        client.info()
    build_bot(package)
    package.command()
    relay = Relay(package, name or package.name, client.endpoint, note)
    try:
        asyncio.run(relay.run())
    except BotEnded as ending:
        note(f"{package.name} {ending}. It forfeits any open match unless it is connected again at once.")
        raise typer.Exit(1) from None
    note(f"Left after {relay.matches:,} matches.")


def logs(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="Its name; for one version, add @3 or v3.")],
    tournament: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default the latest, or a server's ladder.")
    ] = None,
    data: Data = DEFAULT_DATA,
    server: Server = None,
    token: Token = None,
) -> None:
    """Print what a bot wrote, with its faults and tracebacks."""

    if server:
        from arena.client.calls import Client
        from arena_protocol.v1.arena_pb2 import GetLogsRequest

        with Client(server, token) as client:
            text = client.stub.GetLogs(
                GetLogsRequest(bot=bot, tournament=tournament or ""), metadata=client.metadata
            ).text
    else:
        from arena.contest.bots import local_log
        from arena_tournaments.store.database import Database

        text = local_log(Database(data), bot, tournament)
    if text:
        print(_lines(text).rstrip())
    else:
        note(f"{bot} has written nothing.")


def info(json: Json = False, server: Server = None, token: Token = None) -> None:
    """Show a server's games, platform, runtimes, packages, limits and deadline."""
    from json import dumps

    from arena.cli.display import local_time
    from arena.client.calls import Client

    with Client(server, token) as client:
        about = client.info()
    facts = {
        "version": about.version,
        "account": about.account or None,
        "team": about.team or None,
        "wheel": about.wheel or None,
        "languages": list(about.languages),
        "platform": about.platform,
        "sandboxed": about.sandboxed,
        "deadline": local_time(about.deadline) if about.HasField("deadline") else None,
        "commitment": about.commitment,
        "games": [setup.game for setup in about.ladder],
        "players": about.ladder[0].players,
        "options": {name: value for setup in about.ladder for name, value in setup.options.items()},
        **{key: getattr(about, key) for key in ("move_time", "bank", "start_time")},
        **{key: dict(sorted(getattr(about, key).items())) for key in ("runtimes", "packages", "limits")},
    }
    if json:
        print(dumps(facts))
        return
    for key, value in facts.items():
        if isinstance(value, dict):
            value = [f"{name} {each}" for name, each in value.items()]
        text = ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
        print(printable(f"{key:<12}{text or 'none'}"))


def _lines(text: str) -> str:
    return printable(text.replace("\r\n", "\n"), keep="\n\t")
