"""The calls about the contest's settings, its people and their teams."""

from dataclasses import dataclass

from arena.contest import joining, roster, settings, signing_in
from arena.contest.accounts import Credentials
from arena.contest.context import Contest
from arena.contest.rights import Caller
from arena.rpc.calls import in_thread
from arena_protocol.v1 import contest_pb2 as pb
from arena_tournaments.store.people import Person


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
            added=map(_credentials, done.added),
            moved=map(_person, done.moved),
            missing=map(_person, done.missing),
            revoked=map(_person, done.revoked),
        )

    @in_thread
    def ListPeople(self, request: pb.ListPeopleRequest, caller: Caller) -> pb.ListPeopleResponse:
        return pb.ListPeopleResponse(people=map(_person, roster.listed(self.contest.db, caller)))

    @in_thread
    def MovePerson(self, request: pb.MovePersonRequest, caller: Caller) -> pb.MovePersonResponse:
        return pb.MovePersonResponse(person=_person(roster.move(self.contest.db, caller, request.person, request.team)))

    @in_thread
    def RemovePerson(self, request: pb.RemovePersonRequest, caller: Caller) -> pb.RemovePersonResponse:
        return pb.RemovePersonResponse(person=_person(roster.remove(self.contest.db, caller, request.person)))

    @in_thread
    def ReplaceLink(self, request: pb.ReplaceLinkRequest, caller: Caller) -> pb.ReplaceLinkResponse:
        replace = signing_in.replace_token if request.token_only else signing_in.replace_link
        return pb.ReplaceLinkResponse(credentials=_credentials(replace(self.contest.db, caller, request.person)))

    @in_thread
    def SetJoining(self, request: pb.SetJoiningRequest, caller: Caller) -> pb.SetJoiningResponse:
        return pb.SetJoiningResponse(link=joining.set_open(self.contest.db, caller, request.open))

    @in_thread
    def Invite(self, request: pb.InviteRequest, caller: Caller) -> pb.InviteResponse:
        return pb.InviteResponse(link=joining.invite(self.contest.db, caller, request.team))

    @in_thread
    def Join(self, request: pb.JoinRequest, caller: Caller) -> pb.JoinResponse:
        joined = joining.join(self.contest.db, request.link, request.name, request.email, request.team)
        return pb.JoinResponse(credentials=_credentials(joined))


def _person(person: Person) -> pb.Person:
    return pb.Person(**{field.name: getattr(person, field.name) for field in pb.Person.DESCRIPTOR.fields})


def _credentials(given: Credentials) -> pb.Credentials:
    return pb.Credentials(person=_person(given.person), token=given.token, link=given.link)
