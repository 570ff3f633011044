"""`arena cluster head` and `arena cluster join`."""

import signal
import sys
from typing import Annotated

import typer

from arena.cli.options import SETUP
from arena.cli.terminal import note

NodeWorkers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", min=0, max=1024, help="Workers on this node.", show_default="one per core"),
]


def register(app: typer.Typer) -> None:
    cluster = typer.Typer(help="Play on several machines.")
    cluster.command()(head)
    cluster.command()(join)
    app.add_typer(cluster, name="cluster", rich_help_panel=SETUP)


def head(
    host: Annotated[
        str, typer.Option(metavar="IP", help="This machine's address, as the others reach it.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The head's port; 0 picks one.")] = 6379,
    workers: NodeWorkers = None,
) -> None:
    """Start a cluster, print its address for --ray, and run until stopped."""
    from arena_tournaments.workers.cluster.member import run_head

    _stop_cleanly_on_sigterm()
    run_head(host, port, _count(workers), _announce, note)
    note("Ray's processes died, so the cluster has ended.")
    raise typer.Exit(1)


def join(
    address: Annotated[str, typer.Argument(help="The head's HOST:PORT.")],
    host: Annotated[
        str | None,
        typer.Option(metavar="IP", help="This machine's address.", show_default="the one that reaches the head"),
    ] = None,
    workers: NodeWorkers = None,
) -> None:
    """Add this machine to a cluster until stopped."""
    from arena_tournaments.workers.cluster.member import run_member

    _stop_cleanly_on_sigterm()
    run_member(address, host, _count(workers), _announce, note)


def _count(workers: int | None) -> int:
    from arena_tournaments.workers.workers import usable_cores

    return usable_cores() if workers is None else workers


def _announce(address: str) -> None:
    print(address, flush=True)


def _stop_cleanly_on_sigterm() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
