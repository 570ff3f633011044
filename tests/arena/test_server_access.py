"""Every call with no token, a revoked one and another owner's; and uploads that must be refused."""

import io
import tarfile

import grpc
import pytest

from arena.contest import accounts
from arena_engine.errors import ArenaError
from arena_protocol.channels import open_channel
from arena_protocol.v1 import arena_pb2 as pb
from arena_protocol.v1 import play_pb2, play_pb2_grpc
from arena_tournaments.store.matches import WITHHELD
from support import arena, eventually, refusal
from support.server import FIRST_MOVE, SMALL, Server, zipped

OK, UNAUTHENTICATED, DENIED = grpc.StatusCode.OK, grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED
ANYONE, OWNER, ORGANISER = "anyone", "owner", "organiser"
RATE = 14

CALLS = {
    "GetServerInfo": (ANYONE, pb.GetServerInfoRequest()),
    "GetGame": (ANYONE, pb.GetGameRequest(game="duel")),
    "ListBots": (ANYONE, pb.ListBotsRequest()),
    "ListTournaments": (ANYONE, pb.ListTournamentsRequest()),
    "WatchTournament": (ANYONE, pb.WatchTournamentRequest()),
    "GetRatings": (ANYONE, pb.GetRatingsRequest()),
    "ExportRecords": (ANYONE, pb.ExportRecordsRequest()),
    "SubmitBot": (OWNER, [pb.SubmitBotRequest(name="ada/fox", chunk=zipped({"bot.py": FIRST_MOVE}))]),
    "AwaitTrial": (OWNER, pb.AwaitTrialRequest(bot="ada/fox")),
    "ChooseBot": (OWNER, pb.ChooseBotRequest(bot="ada/fox")),
    "DownloadBot": (OWNER, pb.DownloadBotRequest(bot="ada/fox")),
    "GetLogs": (OWNER, pb.GetLogsRequest(bot="ada/fox")),
    "RetireBot": (OWNER, pb.RetireBotRequest(bot="ada/old")),
    "Leave": (OWNER, pb.LeaveRequest(bot="ada/owl")),
    "Play": (OWNER, [play_pb2.PlayRequest(hello=play_pb2.Hello(protocol_version=1, name="ada/owl"))]),
    "SetDeadline": (ORGANISER, pb.SetDeadlineRequest()),
    "StartTournament": (ORGANISER, pb.StartTournamentRequest(bots=["greedy", "random"], deals=1)),
    "PlanTournament": (ORGANISER, pb.PlanTournamentRequest(tournament={"bots": ["greedy", "random"]})),
    "ExtendTournament": (ORGANISER, pb.ExtendTournamentRequest(name="cup")),
    "CancelTournament": (ORGANISER, pb.CancelTournamentRequest(name="cup")),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    flags = (*SMALL, "--workers", 0, "--no-sandbox", "--uploads-per-hour", RATE)
    with Server(tmp_path_factory.mktemp("access"), *flags) as server:
        server.submit("ada", "fox")
        server.submit("ada", "old")
        server.arena("root", "run", "--name", "cup", "--bot", "ada/fox", "--deals", 1)
        server.token("gone")
        arena("token", "revoke", "gone", "--data", server.data)
        yield server


def status(server, method, caller):
    request = CALLS[method][1]
    with server.client(caller) as client, open_channel(server.address) as channel:
        stub = play_pb2_grpc.PlayServiceStub(channel) if method == "Play" else client.stub
        try:
            answer = getattr(stub, method)(
                iter(request) if isinstance(request, list) else request, metadata=client.metadata
            )
            if hasattr(answer, "cancel"):
                next(answer, None)
                answer.cancel()
        except grpc.RpcError as error:
            # There is no such bot to leave and no such game, but the caller was allowed to ask.
            absent = {"Leave": grpc.StatusCode.FAILED_PRECONDITION, "GetGame": grpc.StatusCode.NOT_FOUND}
            return OK if error.code() is absent.get(method) else error.code()
    return OK


def test_no_call_is_left_out_of_these_tests():
    assert CALLS.keys() == {"Play", *pb.DESCRIPTOR.services_by_name["ArenaService"].methods_by_name}


@pytest.mark.parametrize("method", CALLS)
def test_a_call_answers_only_those_it_is_for(server, method):
    level = CALLS[method][0]
    assert {caller: status(server, method, caller) for caller in (None, "gone", "bo", "ada", "root")} == {
        None: OK if level == ANYONE else UNAUTHENTICATED,
        "gone": UNAUTHENTICATED,
        "bo": OK if level == ANYONE else DENIED,
        "ada": DENIED if level == ORGANISER else OK,
        "root": OK,
    }


def test_what_a_bots_faults_say_is_for_its_owner_alone(server):
    code = "from arena_bots import run\nrun(lambda turn: turn.legal[0] if turn.players == 3 else {}['my plan'])"
    server.submit("cy", "sly", code)
    server.arena("root", "run", "--name", "pairs", "--bot", "cy/sly", "--players", 2, "--deals", 1)
    for reader, shown in [("cy", True), ("root", True), ("bo", False), (None, False)]:
        (fault,) = server.records("pairs", reader)[0]["faults"]
        assert (fault["kind"], fault["message"]) == ("error", "KeyError: 'my plan'" if shown else WITHHELD)
        assert ("my plan" in server.arena(reader, "ratings", "pairs", "--json").stdout) == shown


def test_accounts_are_listed_and_a_revoked_one_can_have_a_new_token(server):
    assert "already" in refusal("token", "add", "ADA", "--data", server.data)
    assert "no / or @" in refusal("token", "add", "a/b", "--data", server.data)
    old = accounts.add(server.db, "=1+1 <b>")
    accounts.revoke(server.db, "=1+1 <b>")
    assert (
        '{"name": "=1+1 <b>", "organiser": false, "assistant": false, "revoked": true}'
        in arena("token", "list", "--json", "--data", server.data).stdout
    )
    new = accounts.add(server.db, "=1+1 <b>")
    assert (accounts.holder_of(server.db, old), accounts.holder_of(server.db, new).name) == (None, "=1+1 <b>")


def link():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as writer:
        entry = tarfile.TarInfo("bot.py")
        entry.type, entry.linkname = tarfile.SYMTYPE, "../arena.sqlite"
        writer.addfile(entry)
    return archive.getvalue()


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (lambda folder: zipped({"bot.py": FIRST_MOVE, "../../../escaped": ""}), r"\.\."),
        (lambda folder: zipped({"bot.py": FIRST_MOVE, f"{folder}/escaped": ""}), "absolute"),
        (lambda folder: link(), "link"),
        (lambda folder: zipped({"bot.py": FIRST_MOVE, "zeros": bytes(201 << 20)}), "200 MiB"),
        (lambda folder: zipped({f"{n}.py": "" for n in range(10_001)}), "10,000"),
        (lambda folder: b"not an archive", "zip"),
        (lambda folder: b"", "zip|empty"),
        (lambda folder: bytes(260 << 20), "limit"),
    ],
    ids=["dot-dot", "absolute", "link", "unpacked size", "files", "garbage", "empty", "upload size"],
)
def test_a_bad_archive_is_refused_and_leaves_nothing_behind(server, archive, cause):
    def files():
        return {path for path in server.folder.rglob("*") if path.name != "incoming"}

    before = files()
    with pytest.raises(ArenaError, match=cause), server.client("mal") as client:
        client.submit("bad", archive(server.folder))
    assert files() == before
    assert not any(name.startswith("mal/") for name in server.versions())


def test_an_upload_that_is_abandoned_leaves_nothing_behind(server):
    def pieces():
        yield pb.SubmitBotRequest(name="half", chunk=b"PK")
        eventually(lambda: list(server.data.glob("incoming/*")))
        raise ConnectionError

    with pytest.raises(ArenaError), server.client("mal") as client:
        client.stub.SubmitBot(pieces(), metadata=client.metadata)
    eventually(lambda: not list(server.data.glob("incoming/*")))


def test_each_entrant_has_a_rate_of_uploads(server):
    for attempt in range(RATE + 1):
        with pytest.raises(ArenaError) as refused, server.client("eager") as client:
            client.submit("bot", b"junk")
        assert (f"{RATE} uploads an hour" in str(refused.value)) == (attempt == RATE)
    assert server.submit("calm", "bot").reason == ""
