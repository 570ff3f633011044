"""Starting a tournament on a server, and following it."""

import json
import shlex
from itertools import chain

import typer

from arena.cli.display import progress_bar
from arena.cli.rating_tables import print_tables
from arena.client.calls import Client
from arena.terminal import INTERRUPTED, note
from arena_engine.errors import ArenaError
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.model.text import printable


def run_remotely(settings: TournamentSettings, server: str, token: str | None, as_json: bool) -> None:
    given = settings.model_dump(exclude_unset=True)
    if "seed" in given:
        raise ArenaError("A server refuses --seed, because a bot could guess it and work out the deals.")
    for key in given.keys() - pb.StartTournamentRequest.DESCRIPTOR.fields_by_name.keys():
        raise ArenaError(f"--{key} is for a local tournament. A server takes that from `arena serve`.")
    given["options"] = {
        key: value if isinstance(value, str) else json.dumps(value) for key, value in settings.options.items()
    }
    if abs(settings.players) > 1000:
        raise ArenaError(f"No game is played by {settings.players} players. `arena games` gives their sizes.")
    with Client(server, token) as client:
        request = pb.StartTournamentRequest(**given)
        started = client.stub.StartTournament(request, metadata=client.metadata).tournament
        note(f"{started.name}: {started.matches_planned:,} matches, on {client.endpoint.address}.")
        follow(client, started.name, as_json)


def follow(client: Client, name: str, as_json: bool) -> None:
    """Shows a tournament's progress until it ends, then its tables."""
    try:
        reports = client.watch(name)
        first = next(reports)
        with progress_bar(first.name, first.matches_planned, first.matches_played) as show:
            trouble = ""
            for last in chain([first], reports):
                show(last.matches_played)
                if trouble != (trouble := last.trouble):
                    note(printable(f"{name} waits: {trouble}" if trouble else f"{name} is being played again."))
    except KeyboardInterrupt:
        quoted = shlex.quote(name)
        note(f"It carries on. See `arena tournaments watch {quoted}` and `arena tournaments cancel {quoted}`.")
        raise typer.Exit(INTERRUPTED) from None
    print_tables(client.tables(name), json=as_json)
    if missing := last.matches_planned - last.matches_played:
        why = "it was cancelled" if last.state == pb.TOURNAMENT_STATE_CANCELLED else "`arena resume` plays them"
        note(f"{missing:,} of {name}'s matches were not played: {why}.")
        raise typer.Exit(1)
