"""The calls about the server, its tournaments and their results."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from arena.contest import entries, games, results, tournaments
from arena.contest.context import Contest
from arena.contest.rights import Caller
from arena.contest.settings import wheel_url
from arena.rpc.calls import POLL_SECONDS, Context, calling, in_thread, way_in
from arena.rpc.exports import Exports
from arena.rpc.messages import table_message, tournament_message
from arena_engine.general.loading import packed
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.store.side_process import side_process
from arena_tournaments.store.tournaments import Tournament


@dataclass
class TournamentCalls:
    contest: Contest
    # The part of the server's description that never changes.
    info: pb.GetServerInfoResponse
    _exports: Exports = field(default_factory=Exports)
    # By name, and by whether it was read for an organiser.
    _watched: dict[tuple[str, bool], tuple[float, asyncio.Task[Tournament] | None]] = field(default_factory=dict)

    @way_in
    def GetServerInfo(self, request: pb.GetServerInfoRequest, caller: Caller) -> pb.GetServerInfoResponse:
        deadline = entries.deadline_of(self.contest.db, caller.team)
        info = pb.GetServerInfoResponse(deadline=deadline, wheel=wheel_url(self.contest))
        if person := caller.person:
            # An account's name is what its bots' names begin with.
            info.account, info.team, info.person = person.team, person.team, person.id
        info.MergeFrom(self.info)
        info.commitment = tournaments.commitment(self.contest.db)
        return info

    @in_thread
    def SetDeadline(self, request: pb.SetDeadlineRequest, caller: Caller) -> pb.SetDeadlineResponse:
        entries.set_deadline(self.contest.db, caller, request.deadline if request.HasField("deadline") else None)
        return pb.SetDeadlineResponse()

    @in_thread
    def GetGame(self, request: pb.GetGameRequest, caller: Caller) -> pb.GetGameResponse:
        description, archive = packed(games.general(self.contest.db, request.game))
        return pb.GetGameResponse(description=description, archive=archive)

    @in_thread
    def StartTournament(self, request: pb.StartTournamentRequest, caller: Caller) -> pb.StartTournamentResponse:
        started = tournaments.start(self.contest, caller, _given(request))
        estimate = tournaments.estimate_stored(self.contest.db, started)
        return pb.StartTournamentResponse(
            tournament=tournament_message(started), estimate=pb.Estimate(**estimate.model_dump())
        )

    @in_thread
    def PlanTournament(self, request: pb.PlanTournamentRequest, caller: Caller) -> pb.PlanTournamentResponse:
        estimate = tournaments.estimate(self.contest, caller, _given(request.tournament))
        return pb.PlanTournamentResponse(estimate=pb.Estimate(**estimate.model_dump()))

    @in_thread
    def ExtendTournament(self, request: pb.ExtendTournamentRequest, caller: Caller) -> pb.ExtendTournamentResponse:
        given = {key: value for key, value in _given(request).items() if key != "name"}
        extended = tournaments.extend(self.contest, caller, request.name, given)
        return pb.ExtendTournamentResponse(tournament=tournament_message(extended))

    @in_thread
    def CancelTournament(self, request: pb.CancelTournamentRequest, caller: Caller) -> pb.CancelTournamentResponse:
        tournament = tournaments.cancel(self.contest, caller, request.name)
        return pb.CancelTournamentResponse(tournament=tournament_message(tournament))

    @in_thread
    def ListTournaments(self, request: pb.ListTournamentsRequest, caller: Caller) -> pb.ListTournamentsResponse:
        return pb.ListTournamentsResponse(
            tournaments=map(tournament_message, tournaments.listed(self.contest.db, caller))
        )

    async def WatchTournament(
        self, request: pb.WatchTournamentRequest, context: Context
    ) -> AsyncIterator[pb.WatchTournamentResponse]:
        async with calling(self.contest, context) as caller:
            last = None
            while last is None or last.state == pb.TOURNAMENT_STATE_RUNNING:
                await asyncio.sleep(POLL_SECONDS if last else 0)
                if (now := await self._progress(caller, request.name)) != last:
                    yield pb.WatchTournamentResponse(tournament=(last := now))

    @in_thread
    def GetRatings(self, request: pb.GetRatingsRequest, caller: Caller) -> pb.GetRatingsResponse:
        db = self.contest.db
        pool = [tournaments.visible(db, caller, name) for name in (request.name, *request.pooled_with)]
        bracket = []
        if request.pooled_with or request.anchor or request.exclude:
            caller.signed_in()
            asked = (caller, pool, request.game, request.anchor, list(request.exclude))
            tables = side_process(db, "pooled tables").call(results.pooled_tables, *asked)
        else:
            tables = results.rating_tables(db, caller, pool[0], request.game)
            bracket = results.bracket(db, pool[0]) if request.with_json else []
        return pb.GetRatingsResponse(
            tables=[table_message(*each, request.with_json) for each in tables],
            bracket_json=json.dumps([stage.model_dump() for stage in bracket]) if bracket else "",
        )

    async def ExportRecords(
        self, request: pb.ExportRecordsRequest, context: Context
    ) -> AsyncIterator[pb.ExportRecordsResponse]:
        async with calling(self.contest, context) as caller:
            db = self.contest.db
            tournament = await asyncio.to_thread(tournaments.visible, db, caller, request.name)
            async with aclosing(self._exports.pages(db, caller, tournament, request.game)) as pages:
                async for page in pages:
                    yield pb.ExportRecordsResponse(records=page)

    async def _progress(self, caller: Caller, name: str) -> pb.Tournament:
        """However many watch a tournament, the store is read once for each poll."""
        read_at, reading = self._watched.get(key := (name, caller.is_organiser), (0.0, None))
        if reading is None or time.monotonic() > read_at + POLL_SECONDS / 2:
            reading = asyncio.create_task(asyncio.to_thread(tournaments.visible, self.contest.db, caller, name))
            self._watched = {each: kept for each, kept in self._watched.items() if kept[0] > time.monotonic() - 1}
            self._watched[key] = time.monotonic(), reading
        return tournament_message(await asyncio.shield(reading))


def _given(request: pb.StartTournamentRequest | pb.ExtendTournamentRequest) -> dict[str, Any]:
    """The fields that are set, as the keys of a tournament file."""
    return {
        field.name: dict(value) if field.name == "options" else list(value) if field.is_repeated else value
        for field, value in request.ListFields()
    }
