"""The contest's objects as gRPC messages."""

import json

from arena.contest.accounts import Credentials
from arena_engine import Setup
from arena_protocol.v1 import arena_pb2, contest_pb2
from arena_tournaments.ratings.table import Table
from arena_tournaments.store.people import Person
from arena_tournaments.store.tournaments import Tournament
from arena_tournaments.store.versions import Version


def version_message(version: Version, connected: bool = False, entry: bool = False) -> arena_pb2.BotVersion:
    return arena_pb2.BotVersion(
        bot=version.bot,
        version=version.number,
        state=arena_pb2.BotState.Value(f"BOT_STATE_{version.state.name}"),
        digest=version.digest,
        games=version.games,
        submitted=version.submitted,
        dials_in=not version.is_upload,
        connected=connected,
        entry=entry,
        practice=version.is_practice,
        submissions=version.submissions,
        hidden=version.is_hidden,
    )


def tournament_message(tournament: Tournament) -> arena_pb2.Tournament:
    return arena_pb2.Tournament(
        name=tournament.name,
        state=arena_pb2.TournamentState.Value(f"TOURNAMENT_STATE_{tournament.state.name}"),
        matches_planned=tournament.matches_planned,
        matches_played=tournament.matches_played,
        trouble=tournament.trouble,
        schedule=tournament.schedule,
        held_back=tournament.held_back,
    )


def setup_message(setup: Setup) -> arena_pb2.GameSetup:
    options = {name: json.dumps(value) for name, value in setup.options.items()}
    return arena_pb2.GameSetup(game=setup.game.id, players=setup.players, options=options)


def table_message(setup: Setup, table: Table, with_json: bool) -> arena_pb2.RatingTable:
    fields = {field.name for field in arena_pb2.Rating.DESCRIPTOR.fields}
    return arena_pb2.RatingTable(
        setup=setup_message(setup),
        rows=[arena_pb2.Rating(**row.model_dump(include=fields)) for row in table.rows],
        json=table.model_dump_json() if with_json else "",
    )


def person_message(person: Person) -> contest_pb2.Person:
    return contest_pb2.Person(
        **{field.name: getattr(person, field.name) for field in contest_pb2.Person.DESCRIPTOR.fields}
    )


def credentials_message(given: Credentials) -> contest_pb2.Credentials:
    return contest_pb2.Credentials(person=person_message(given.person), token=given.token, link=given.link)
