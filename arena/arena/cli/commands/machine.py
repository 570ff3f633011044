"""The commands about this machine: `doctor`, `bench` and `cluster`."""

import json
import signal
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from arena.cli.options import SETUP, Json
from arena.terminal import note

NodeWorkers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", min=0, max=1024, help="Workers on this node.", show_default="one per core"),
]


def register(app: typer.Typer) -> None:
    for command in (doctor, bench):
        app.command(rich_help_panel=SETUP)(command)
    cluster = typer.Typer(help="Play on several machines.")
    cluster.command()(head)
    cluster.command()(join)
    app.add_typer(cluster, name="cluster", rich_help_panel=SETUP)


def doctor(as_json: Json = False) -> None:
    """Check the engine, Ray, the sandbox and the toolchains, and say how to mend each."""
    from arena.workbench import doctor as checks
    from arena_tournaments.store.database import SQLITE_VERSION

    ray = checks.check_ray()
    findings = [checks.check_system(), checks.check_engine(), ray, checks.check_sandbox()]
    findings += map(checks.check_toolchain, checks.TOOLCHAINS)
    findings += [checks.check_one_file(), checks.check_sqlite(SQLITE_VERSION)]
    if as_json:
        print(json.dumps({"checks": [asdict(finding) for finding in findings]}, indent=2))
    else:
        for finding in findings:
            print(f"{'ok' if finding.ok else 'missing':<9}{finding.part:<12}{finding.detail}")
    # Tournaments need Ray. All the rest is for speed, for contests or for one language.
    raise typer.Exit(0 if ray.ok else 1)


def bench(
    scale: Annotated[
        bool, typer.Option("--scale", help="Also a million matches, many bots and a busy server.")
    ] = False,
    size: Annotated[
        float, typer.Option(min=0.001, max=10, help="A factor on every size. Under 1 is only a trial.")
    ] = 1.0,
    check: Annotated[bool, typer.Option("--check", help="Exit with status 1 if a target is missed.")] = False,
    json: Json = False,
) -> None:
    """Measure our speed beside OpenSpiel's and a plain pipe's. It wants two idle cores, and a few minutes."""
    from arena.bench.report import report
    from arena.bench.suite import run_suite
    from arena.terminal import err, note, out

    if not report(err if json else out, run_suite(size, scale, note), json) and check:
        raise typer.Exit(1)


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
    from arena_tournaments.sandbox.machine import usable_cores

    return usable_cores() if workers is None else workers


def _announce(address: str) -> None:
    print(address, flush=True)


def _stop_cleanly_on_sigterm() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
