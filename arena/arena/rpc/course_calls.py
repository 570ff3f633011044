"""The calls about a course: its staff, milestones, grades and disputes."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from itertools import islice
from typing import Final

from arena.contest import (
    audit,
    deadlines,
    disputes,
    erasure,
    grades,
    milestones,
    oversight,
    plagiarism,
    roster,
    tournaments,
)
from arena.contest.context import Contest
from arena.contest.rights import Caller
from arena.rpc.calls import Context, calling, in_thread
from arena.rpc.messages import credentials_message, person_message, tournament_message
from arena_protocol.v1 import course_pb2 as pb

_CHUNK_BYTES: Final = 1 << 20
_RECORDS_AT_ONCE: Final = 200


@dataclass
class CourseCalls:
    contest: Contest

    @in_thread
    def GetStatus(self, request: pb.GetStatusRequest, caller: Caller) -> pb.GetStatusResponse:
        status = oversight.status(self.contest, caller)
        fields = status._asdict()
        fields["queue"] = [each._asdict() for each in status.queue]
        return pb.GetStatusResponse(**fields)

    @in_thread
    def ListTeams(self, request: pb.ListTeamsRequest, caller: Caller) -> pb.ListTeamsResponse:
        teams, copies = oversight.teams(self.contest.db, caller)
        return pb.ListTeamsResponse(
            teams=[pb.TeamLine(**each._asdict()) for each in teams],
            identical=[pb.Copy(**each._asdict()) for each in copies],
        )

    @in_thread
    def AddPerson(self, request: pb.AddPersonRequest, caller: Caller) -> pb.AddPersonResponse:
        added = roster.add(self.contest.db, caller, request.name, roster.role_named(request.role or "entrant"))
        return pb.AddPersonResponse(credentials=credentials_message(added))

    @in_thread
    def SetRole(self, request: pb.SetRoleRequest, caller: Caller) -> pb.SetRoleResponse:
        person = roster.set_role(self.contest.db, caller, request.person, roster.role_named(request.role))
        return pb.SetRoleResponse(person=person_message(person))

    @in_thread
    def ErasePerson(self, request: pb.ErasePersonRequest, caller: Caller) -> pb.ErasePersonResponse:
        return pb.ErasePersonResponse(
            **erasure.erase(self.contest.db, caller, request.person, self.contest.wake)._asdict()
        )

    @in_thread
    def ListAudit(self, request: pb.ListAuditRequest, caller: Caller) -> pb.ListAuditResponse:
        lines = audit.lines(
            self.contest.db, caller, request.before if request.HasField("before") else None, request.team
        )
        return pb.ListAuditResponse(lines=[pb.AuditLine(**line._asdict()) for line in lines])

    @in_thread
    def AddMilestone(self, request: pb.AddMilestoneRequest, caller: Caller) -> pb.AddMilestoneResponse:
        terms = (request.name, request.game, request.against, request.target, request.due, request.deals)
        added = milestones.add(self.contest, caller, *terms, request.players or None, dict(request.options))
        return pb.AddMilestoneResponse(against=grades.opponent_for(self.contest.db, caller, added))

    @in_thread
    def RemoveMilestone(self, request: pb.RemoveMilestoneRequest, caller: Caller) -> pb.RemoveMilestoneResponse:
        milestones.remove(self.contest.db, caller, request.name)
        self.contest.wake()
        return pb.RemoveMilestoneResponse()

    @in_thread
    def ListMilestones(self, request: pb.ListMilestonesRequest, caller: Caller) -> pb.ListMilestonesResponse:
        standings = grades.of_team(self.contest.db, caller, request.team)
        return pb.ListMilestonesResponse(standings=[pb.Standing(**each._asdict()) for each in standings])

    async def ExportAttempt(
        self, request: pb.ExportAttemptRequest, context: Context
    ) -> AsyncIterator[pb.ExportAttemptResponse]:
        async with calling(self.contest, context) as caller:
            asked = (request.milestone, request.team, request.practice)
            output, records = await asyncio.to_thread(grades.attempt, self.contest.db, caller, *asked)
            yield pb.ExportAttemptResponse(output=output)
            while page := await asyncio.to_thread(lambda: list(map(json.dumps, islice(records, _RECORDS_AT_ONCE)))):
                yield pb.ExportAttemptResponse(records=page)

    @in_thread
    def GetGrades(self, request: pb.GetGradesRequest, caller: Caller) -> pb.GetGradesResponse:
        rows = grades.of_people(self.contest.db, caller, request.milestone)
        name = milestones.find(self.contest.db, request.milestone).name
        return pb.GetGradesResponse(grades=[pb.Grade(**row._asdict()) for row in rows], milestone=name)

    @in_thread
    def MoveDeadline(self, request: pb.MoveDeadlineRequest, caller: Caller) -> pb.MoveDeadlineResponse:
        when = request.time if request.HasField("time") else None
        moved = deadlines.move(self.contest.db, caller, when, request.team, request.milestone, request.final)
        self.contest.wake()
        return pb.MoveDeadlineResponse(**moved._asdict())

    @in_thread
    def Disqualify(self, request: pb.DisqualifyRequest, caller: Caller) -> pb.DisqualifyResponse:
        disputes.disqualify(self.contest.db, caller, request.team, request.reason, request.undo)
        self.contest.wake()
        return pb.DisqualifyResponse()

    async def DownloadEntries(
        self, request: pb.DownloadEntriesRequest, context: Context
    ) -> AsyncIterator[pb.DownloadEntriesResponse]:
        async with calling(self.contest, context) as caller:
            with await asyncio.to_thread(
                plagiarism.entries_archive, self.contest.db, caller, request.milestone
            ) as file:
                while chunk := file.read(_CHUNK_BYTES):
                    yield pb.DownloadEntriesResponse(chunk=chunk)

    @in_thread
    def FindCollusion(self, request: pb.FindCollusionRequest, caller: Caller) -> pb.FindCollusionResponse:
        tested, suspects = disputes.collusion(self.contest.db, caller, request.tournament, request.game)
        return pb.FindCollusionResponse(tested=tested, suspects=[pb.Suspect(**each._asdict()) for each in suspects])

    @in_thread
    def PublishTournament(self, request: pb.PublishTournamentRequest, caller: Caller) -> pb.PublishTournamentResponse:
        tournament = tournaments.publish(self.contest.db, caller, request.name, request.undo)
        return pb.PublishTournamentResponse(tournament=tournament_message(tournament))
