"""Starting a tournament on a server, and following it."""

import json
import shlex
from collections.abc import Collection
from itertools import chain
from typing import Any

import typer
from google.protobuf.json_format import MessageToDict

from arena.cli.display import progress_bar
from arena.cli.rating_tables import print_tables
from arena.cli.run_reports import BOUNDS, long_run_warning, print_estimate
from arena.client.calls import Client
from arena.terminal import INTERRUPTED, note
from arena_engine.errors import ArenaError
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.model.estimates import Estimate
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.model.text import printable
from arena_tournaments.ratings.findings import Stage
from arena_tournaments.ratings.table import Table


def run_remotely(settings: TournamentSettings, server: str, token: str | None, as_json: bool, only_plan: bool) -> None:
    given = _fields(settings, pb.StartTournamentRequest.DESCRIPTOR.fields_by_name)
    given["apart"] = [",".join(group) for group in settings.apart]
    given["options"] = {
        key: value if isinstance(value, str) else json.dumps(value) for key, value in settings.options.items()
    }
    if abs(settings.players or 0) > 1000:
        raise ArenaError(f"No game is played by {settings.players} players. `arena games` gives their sizes.")
    with Client(server, token) as client:
        request = pb.StartTournamentRequest(**given)
        if only_plan:
            planned = client.stub.PlanTournament(pb.PlanTournamentRequest(tournament=request), metadata=client.metadata)
            print_estimate(Estimate.model_validate(_set_fields(planned.estimate)), as_json)
            return
        response = client.stub.StartTournament(request, metadata=client.metadata)
        started, cost = response.tournament, response.estimate
        about = BOUNDS.get(started.schedule, "")
        size = (
            f"{about}{started.matches_planned:,} matches"
            if not settings.is_uncapped or settings.matches
            else "until its time is up"
        )
        note(f"{started.name}: {size}, on {client.endpoint.address}.")
        likely = cost.seconds if cost.HasField("seconds") else None
        if not (settings.budget or settings.until) and (warning := long_run_warning(likely, cost.seconds_at_most)):
            note(warning)
        follow(client, started.name, as_json)


def extend_remotely(name: str, settings: TournamentSettings, server: str, token: str | None, as_json: bool) -> None:
    request = pb.ExtendTournamentRequest(
        name=name, **_fields(settings, pb.ExtendTournamentRequest.DESCRIPTOR.fields_by_name)
    )
    with Client(server, token) as client:
        extended = client.stub.ExtendTournament(request, metadata=client.metadata).tournament
        if extended.state == pb.TOURNAMENT_STATE_FINISHED:
            note(f"Nothing is missing from {name}. `--deals K` and `--bot B` add to it.")
        follow(client, name, as_json)


def print_ratings(client: Client, request: pb.GetRatingsRequest, as_json: bool, csv: bool = False) -> None:
    request.with_json = True
    response = client.stub.GetRatings(request, metadata=client.metadata)
    bracket = [Stage.model_validate(stage) for stage in json.loads(response.bracket_json or "[]")]
    print_tables([Table.model_validate_json(table.json) for table in response.tables], as_json, csv, bracket)


def follow(client: Client, name: str, as_json: bool) -> None:
    """Shows a tournament's progress until it ends, then its tables."""
    try:
        reports = client.watch(name)
        first = next(reports)
        with progress_bar(first.name, first.matches_planned or None, first.matches_played) as show:
            trouble = ""
            for last in chain([first], reports):
                show(last.matches_played)
                if trouble != (trouble := last.trouble):
                    note(printable(f"{name} waits: {trouble}" if trouble else f"{name} is being played again."))
    except KeyboardInterrupt:
        quoted = shlex.quote(name)
        note(f"It carries on. See `arena tournaments watch {quoted}` and `arena tournaments cancel {quoted}`.")
        raise typer.Exit(INTERRUPTED) from None
    print_ratings(client, pb.GetRatingsRequest(name=name), as_json)
    if (missing := last.matches_planned - last.matches_played) or last.state != pb.TOURNAMENT_STATE_FINISHED:
        why = "it was cancelled" if last.state == pb.TOURNAMENT_STATE_CANCELLED else "`arena resume` plays them"
        note(f"{f'{missing:,}' if missing else 'Some'} of {name}'s matches were not played: {why}.")
        raise typer.Exit(1)


def _fields(settings: TournamentSettings, known: Collection[str]) -> dict[str, Any]:
    given = settings.model_dump(exclude_unset=True)
    if "seed" in given:
        raise ArenaError("A server refuses --seed, because a bot could guess it and work out the deals.")
    for key in given.keys() - set(known):
        raise ArenaError(f"--{key} is for a local tournament. A server takes that from `arena serve`.")
    return given


def _set_fields(estimate: pb.Estimate) -> dict[str, Any]:
    return MessageToDict(estimate, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
