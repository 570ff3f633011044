"""The calls about the contest's settings, its people and their teams."""

from dataclasses import dataclass

from arena.contest import joining, roster, settings, signing_in
from arena.contest.context import Contest
from arena.contest.rights import Caller
from arena.rpc.calls import in_thread, way_in
from arena.rpc.messages import credentials_message, person_message
from arena_protocol.v1 import contest_pb2 as pb


@dataclass
class PeopleCalls:
    contest: Contest

    @in_thread
    def GetContest(self, request: pb.GetContestRequest, caller: Caller) -> pb.GetContestResponse:
        return pb.GetContestResponse(settings=pb.ContestSettings(**settings.read(self.contest.db)._asdict()))

    @in_thread
    def SetContest(self, request: pb.SetContestRequest, caller: Caller) -> pb.SetContestResponse:
        changed = settings.change(self.contest.db, caller, **{key.name: value for key, value in request.ListFields()})
        return pb.SetContestResponse(settings=pb.ContestSettings(**changed._asdict()))

    @in_thread
    def ImportRoster(self, request: pb.ImportRosterRequest, caller: Caller) -> pb.ImportRosterResponse:
        source = request.source or "The list"
        done = roster.import_list(
            self.contest.db, caller, request.text, source, request.columns, request.remove_missing
        )
        return pb.ImportRosterResponse(
            added=map(credentials_message, done.added),
            moved=map(person_message, done.moved),
            missing=map(person_message, done.missing),
            revoked=map(person_message, done.revoked),
        )

    @in_thread
    def ListPeople(self, request: pb.ListPeopleRequest, caller: Caller) -> pb.ListPeopleResponse:
        return pb.ListPeopleResponse(people=map(person_message, roster.listed(self.contest.db, caller)))

    @in_thread
    def MovePerson(self, request: pb.MovePersonRequest, caller: Caller) -> pb.MovePersonResponse:
        return pb.MovePersonResponse(
            person=person_message(roster.move(self.contest.db, caller, request.person, request.team))
        )

    @in_thread
    def RemovePerson(self, request: pb.RemovePersonRequest, caller: Caller) -> pb.RemovePersonResponse:
        return pb.RemovePersonResponse(person=person_message(roster.remove(self.contest.db, caller, request.person)))

    @in_thread
    def ReplaceLink(self, request: pb.ReplaceLinkRequest, caller: Caller) -> pb.ReplaceLinkResponse:
        replace = signing_in.replace_token if request.token_only else signing_in.replace_link
        return pb.ReplaceLinkResponse(credentials=credentials_message(replace(self.contest.db, caller, request.person)))

    @in_thread
    def SetJoining(self, request: pb.SetJoiningRequest, caller: Caller) -> pb.SetJoiningResponse:
        return pb.SetJoiningResponse(link=joining.set_open(self.contest.db, caller, request.open))

    @in_thread
    def Invite(self, request: pb.InviteRequest, caller: Caller) -> pb.InviteResponse:
        return pb.InviteResponse(link=joining.invite(self.contest.db, caller, request.team))

    @way_in
    def Join(self, request: pb.JoinRequest, caller: Caller) -> pb.JoinResponse:
        joined = joining.join(self.contest.db, request.link, request.name, request.email, request.team)
        return pb.JoinResponse(credentials=credentials_message(joined))
