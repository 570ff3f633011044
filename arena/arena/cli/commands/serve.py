"""`arena serve`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options as shared
from arena.cli.options import DEFAULT_DATA, SERVER
from arena_engine.errors import ArenaError


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=SERVER)(serve)


def serve(
    grpc: Annotated[str, typer.Option(metavar="HOST:PORT", help="Where bots and the CLI connect.")] = "127.0.0.1:7413",
    web: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Where the pages are, or `off`.", show_default="127.0.0.1:8413"),
    ] = None,
    cert: Annotated[Path | None, typer.Option(metavar="FILE", help="A PEM certificate chain, for TLS.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    insecure: Annotated[bool, typer.Option("--insecure", help="Listen beyond loopback with no TLS.")] = False,
    private: Annotated[bool, typer.Option("--private", help="Show names and results only to those signed in.")] = False,
    base_path: Annotated[str, typer.Option(metavar="/PATH", help="What the pages' addresses begin with.")] = "",
    game: Annotated[
        list[str] | None,
        typer.Option(metavar="G", help="A ladder's game, as for `run`. Repeatable.", show_default="the five"),
    ] = None,
    players: shared.Players = None,
    option: shared.GameOptions = None,
    house: Annotated[
        list[str] | None,
        typer.Option(metavar="B", help="A house bot, besides greedy. Repeatable.", show_default="random, search"),
    ] = None,
    ladder_deals: Annotated[int, typer.Option(metavar="K", min=0, help="Deals of each game for each version.")] = 200,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    start_time: shared.StartTime = None,
    memory: Annotated[int, typer.Option(metavar="MIB", help="Memory for each process of a bot.")] = 512,
    package: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An installed Python package that bots may import.")
    ] = None,
    allow_requirements: Annotated[
        bool, typer.Option("--allow-requirements", help="Download the wheels that a bot.toml asks for.")
    ] = False,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Trust every uploaded bot with this machine.")
    ] = False,
    uploads_per_hour: Annotated[int, typer.Option(metavar="N", min=1, help="For each team.")] = 20,
    challenges_per_hour: Annotated[int, typer.Option(metavar="N", min=0, help="For each team.")] = 20,
    workers: shared.Workers = None,
    ray: shared.RayAddress = None,
    data: shared.Data = DEFAULT_DATA,
) -> None:
    """Run the arena server: submissions, a ladder for each game, tournaments and the web pages."""
    import asyncio
    import logging

    from arena.client.addresses import Address
    from arena.server import serving
    from arena.server.config import Config, Tls
    from arena_tournaments.bot_files.local_bots import checked_house_entrant
    from arena_tournaments.model.settings import limits_of, setups_for
    from arena_tournaments.readers.tournament_file import gather_settings, split_options
    from arena_tournaments.sandbox.sandbox import Sandbox
    from arena_tournaments.schedules.field import fitted_house_bots
    from arena_tournaments.store.database import Database

    grpc_address = Address.parse(grpc, "--grpc")
    # A server on any free port would not want its pages on a fixed one.
    web = web or f"127.0.0.1:{8413 if grpc_address.port else 0}"
    web_address = None if web.lower() == "off" else Address.parse(web, "--web")
    if (cert is None) != (key is None):
        raise ArenaError("TLS needs both --cert and --key.")
    for address in (grpc_address, web_address):
        if address and not (address.is_loopback or cert or insecure):
            raise ArenaError(
                f"{address} is open to other machines, and has no TLS. Give --cert and --key, or --insecure."
            )
    flags = {"games": game, "players": players, "options": split_options(option), "workers": workers}
    settings = gather_settings(None, flags | {"move_time": move_time, "bank": bank, "start_time": start_time})
    setups = setups_for(settings.games, settings.players, settings.options)
    needed = sorted({setup.game.stand_in for setup in setups})
    house_bots = fitted_house_bots(map(checked_house_entrant, needed), setups)
    house_bots += fitted_house_bots(map(checked_house_entrant, house or ("random", "search")), setups, not house)
    sandbox = Sandbox(memory=memory << 20, extra_packages=tuple(package or ()), hidden=(data.absolute(),))
    config = Config(
        grpc=grpc_address,
        web=web_address,
        tls=Tls(cert, key) if cert and key else None,
        setups=setups,
        house=list(dict.fromkeys(house_bots)),
        enough_deals=ladder_deals,
        limits=limits_of(settings),
        sandbox=None if no_sandbox else sandbox,
        uploads_per_hour=uploads_per_hour,
        workers=workers,
        ray=ray,
        challenges_per_hour=challenges_per_hour,
        allows_requirements=allow_requirements,
        is_private=private,
        base_path=serving.valid_base_path(base_path),
    )

    def announce(grpc_at: Address, web_at: Address | None) -> None:
        pages = f"\nPages: {'https' if cert else 'http'}://{web_at}{config.base_path}" if web_at else ""
        print(f"Server: {grpc_at}{pages}", flush=True)

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("arena").setLevel(logging.INFO)
    asyncio.run(serving.serve(Database(data, create=True), config, announce))
