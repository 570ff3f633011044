"""The calls about the server, its tournaments and their results."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from itertools import islice
from typing import Final

import grpc

from arena.server import contests, finals
from arena.server.access import Caller, Context, calling, in_thread
from arena.server.bot_calls import POLL_SECONDS
from arena.server.config import Config
from arena.server.errors import Refusal
from arena.server.lobby import Lobby
from arena.server.messages import table_message, tournament_message
from arena_engine.errors import ArenaError
from arena_engine.games import find_game
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.model.settings import LADDER
from arena_tournaments.store import matches, tables, tournaments
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.tournaments import State, Tournament

_RECORDS_AT_ONCE: Final = 50


@dataclass
class ContestCalls:
    db: Database
    config: Config
    lobby: Lobby
    wake: Callable[[], None]
    # The part of the server's description that never changes.
    info: pb.GetServerInfoResponse

    @in_thread
    def GetServerInfo(self, request: pb.GetServerInfoRequest, caller: Caller) -> pb.GetServerInfoResponse:
        info = pb.GetServerInfoResponse(
            deadline=finals.deadline(self.db), account=caller.account.name if caller.account else ""
        )
        info.MergeFrom(self.info)
        return info

    @in_thread
    def SetDeadline(self, request: pb.SetDeadlineRequest, caller: Caller) -> pb.SetDeadlineResponse:
        caller.organiser()
        finals.set_deadline(self.db, request.deadline if request.HasField("deadline") else None)
        return pb.SetDeadlineResponse()

    @in_thread
    def StartTournament(self, request: pb.StartTournamentRequest, caller: Caller) -> pb.StartTournamentResponse:
        tournament = contests.start(self.db, self.config, caller.organiser(), request, self.lobby.connected())
        self.wake()
        return pb.StartTournamentResponse(tournament=tournament_message(tournament))

    @in_thread
    def CancelTournament(self, request: pb.CancelTournamentRequest, caller: Caller) -> pb.CancelTournamentResponse:
        caller.organiser()
        tournament = contests.cancel(self.db, self._find(request.name).name)
        self.wake()
        return pb.CancelTournamentResponse(tournament=tournament_message(tournament))

    @in_thread
    def ListTournaments(self, request: pb.ListTournamentsRequest, caller: Caller) -> pb.ListTournamentsResponse:
        listed = (tournament_message(self._find(name)) for name in tournaments.names(self.db))
        return pb.ListTournamentsResponse(tournaments=listed)

    async def WatchTournament(
        self, request: pb.WatchTournamentRequest, context: Context
    ) -> AsyncIterator[pb.WatchTournamentResponse]:
        async with calling(self.db, context):
            last = None
            while last is None or last.state == pb.TOURNAMENT_STATE_RUNNING:
                await asyncio.sleep(POLL_SECONDS if last else 0)
                if (now := tournament_message(await asyncio.to_thread(self._find, request.name))) != last:
                    yield pb.WatchTournamentResponse(tournament=(last := now))

    @in_thread
    def GetRatings(self, request: pb.GetRatingsRequest, caller: Caller) -> pb.GetRatingsResponse:
        tournament = self._find(request.name)
        game = find_game(request.game).id if request.game else None
        if tournament.state is not State.RUNNING:
            # Its last matches may be newer than its last fit. This fits at most once more.
            tables.current_tables(self.db, tournament, game)
        response = pb.GetRatingsResponse()
        for event in tournament.events_of(game):
            table = tables.for_reader(self.db, tournament, tables.last_fitted(self.db, event), caller.may_read)
            response.tables.append(table_message(event.setup, table, request.with_json))
        return response

    async def ExportRecords(
        self, request: pb.ExportRecordsRequest, context: Context
    ) -> AsyncIterator[pb.ExportRecordsResponse]:
        async with calling(self.db, context) as caller:
            tournament = await asyncio.to_thread(self._find, request.name)
            game = find_game(request.game).id if request.game else None
            lines = map(json.dumps, matches.records(self.db, tournament, game, caller.may_read))
            while batch := await asyncio.to_thread(list, islice(lines, _RECORDS_AT_ONCE)):
                yield pb.ExportRecordsResponse(records=batch)

    def _find(self, name: str) -> Tournament:
        try:
            return tournaments.find(self.db, name or LADDER)
        except StoreError:
            raise
        except ArenaError as error:
            raise Refusal(grpc.StatusCode.NOT_FOUND, str(error)) from None
