"""The calls about the server, its tournaments and their results."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from itertools import islice
from typing import Final

from arena.contest import entries, results, tournaments
from arena.contest.context import Contest
from arena.contest.rights import Caller
from arena.rpc.calls import POLL_SECONDS, Context, calling, in_thread
from arena.rpc.messages import table_message, tournament_message
from arena_protocol.v1 import arena_pb2 as pb

_RECORDS_AT_ONCE: Final = 50


@dataclass
class TournamentCalls:
    contest: Contest
    # The part of the server's description that never changes.
    info: pb.GetServerInfoResponse

    @in_thread
    def GetServerInfo(self, request: pb.GetServerInfoRequest, caller: Caller) -> pb.GetServerInfoResponse:
        info = pb.GetServerInfoResponse(
            deadline=entries.deadline(self.contest.db), account=caller.account.name if caller.account else ""
        )
        info.MergeFrom(self.info)
        return info

    @in_thread
    def SetDeadline(self, request: pb.SetDeadlineRequest, caller: Caller) -> pb.SetDeadlineResponse:
        entries.set_deadline(self.contest.db, caller, request.deadline if request.HasField("deadline") else None)
        return pb.SetDeadlineResponse()

    @in_thread
    def StartTournament(self, request: pb.StartTournamentRequest, caller: Caller) -> pb.StartTournamentResponse:
        given = {field.name: value for field, value in request.ListFields()}
        given |= {"games": list(request.games), "bots": list(request.bots), "options": dict(request.options)}
        return pb.StartTournamentResponse(tournament=tournament_message(tournaments.start(self.contest, caller, given)))

    @in_thread
    def CancelTournament(self, request: pb.CancelTournamentRequest, caller: Caller) -> pb.CancelTournamentResponse:
        tournament = tournaments.cancel(self.contest, caller, request.name)
        return pb.CancelTournamentResponse(tournament=tournament_message(tournament))

    @in_thread
    def ListTournaments(self, request: pb.ListTournamentsRequest, caller: Caller) -> pb.ListTournamentsResponse:
        return pb.ListTournamentsResponse(tournaments=map(tournament_message, tournaments.listed(self.contest.db)))

    async def WatchTournament(
        self, request: pb.WatchTournamentRequest, context: Context
    ) -> AsyncIterator[pb.WatchTournamentResponse]:
        async with calling(db := self.contest.db, context):
            last = None
            while last is None or last.state == pb.TOURNAMENT_STATE_RUNNING:
                await asyncio.sleep(POLL_SECONDS if last else 0)
                if (now := tournament_message(await asyncio.to_thread(tournaments.find, db, request.name))) != last:
                    yield pb.WatchTournamentResponse(tournament=(last := now))

    @in_thread
    def GetRatings(self, request: pb.GetRatingsRequest, caller: Caller) -> pb.GetRatingsResponse:
        db = self.contest.db
        tables = results.rating_tables(db, caller, tournaments.find(db, request.name), request.game)
        return pb.GetRatingsResponse(tables=[table_message(*each, request.with_json) for each in tables])

    async def ExportRecords(
        self, request: pb.ExportRecordsRequest, context: Context
    ) -> AsyncIterator[pb.ExportRecordsResponse]:
        async with calling(db := self.contest.db, context) as caller:
            tournament = await asyncio.to_thread(tournaments.find, db, request.name)
            lines = map(json.dumps, results.records(db, caller, tournament, request.game))
            while batch := await asyncio.to_thread(list, islice(lines, _RECORDS_AT_ONCE)):
                yield pb.ExportRecordsResponse(records=batch)
