"""One table of who may do what, tried against every route and every call."""

import json
import re
import time
from types import SimpleNamespace
from urllib.parse import quote

import grpc
import pytest

from arena.contest import accounts, joining, signing_in, small_install
from arena.contest.rights import LOCAL_USER
from arena.web import create_app
from arena_protocol.channels import PROTOCOL_VERSION, open_channel
from arena_protocol.v1 import arena_pb2, contest_pb2, course_pb2, play_pb2
from arena_protocol.v1.arena_pb2_grpc import ArenaServiceStub
from arena_protocol.v1.contest_pb2_grpc import ContestServiceStub
from arena_protocol.v1.course_pb2_grpc import CourseServiceStub
from arena_protocol.v1.play_pb2_grpc import PlayServiceStub
from support import arena, eventually, plain_game
from support.server import FIRST_MOVE, SMALL, Server, zipped
from support.team_pages import enrol, signed_in

pytestmark = pytest.mark.slow

# The bots are team foxes', and its member `author` uploaded them and began the challenge and the game.
CALLERS = {"visitor": None, "rival": "rival", "mate": "mate", "assistant": "helper", "organiser": "root"}
ANYONE = set(CALLERS)
SIGNED_IN = ANYONE - {"visitor"}
READERS = {"mate", "assistant", "organiser"}
TEAM = {"mate", "organiser"}
STAFF = {"assistant", "organiser"}
ORGANISER = {"organiser"}
AUTHOR = set()

SECRET = "a-secret-of-the-foxes"
NOTED = f"{SECRET}, noted"
PERSON = "author"
TALKS = f"print({SECRET!r})\n{FIRST_MOVE}"
FAILS = f"from arena_bots import run\ndef choose(turn):\n    raise ValueError({SECRET!r})\nrun(choose)\n"
# It passes the trial's one deal, which has `random` in the other seats, and fails in later ones.
FAILS_LATER = f"""import os
from arena_bots import run
def choose(turn):
    turn.note({NOTED!r}, **{{{NOTED!r}: 1}})
    if os.path.exists(FLAG):
        raise ValueError({SECRET!r})
    return turn.legal[0]
run(choose)
"""
FOX, BROKEN = {"bot": "foxes/fox"}, {"bot": "foxes/broken@1"}
MILESTONE = {"name": "{fresh}", "against": "greedy", "deals": 1}
TABLE = "/tournaments/{tournament}/tables/{table}"

# Who may, the route, the call that does the same, and the fields of both. None stands where there is no such thing.
RIGHTS = [
    (ANYONE, "GET /", "GetContest", {}),
    (ANYONE, "GET /games", "GetServerInfo", {}),
    (ANYONE, "GET /games/{game}", "ListBots", {"all_versions": True}),
    (ANYONE, "GET /games/{game}/play", None, {}),
    (ANYONE, "GET /games/{general}/files.zip", "GetGame", {"game": "{general}"}),
    (ANYONE, "GET /tournaments", "ListTournaments", {}),
    (ANYONE, "GET /tournaments/{tournament}", "WatchTournament", {}),
    (ANYONE, "GET /tournaments/{knockout}/bracket", None, {}),
    (ANYONE, f"GET {TABLE}", "GetRatings", {"with_json": True}),
    (ANYONE, f"GET {TABLE}/bots/{{bot}}", None, {}),
    (ANYONE, f"GET {TABLE}/deals/{{deal}}/{{rotation}}", "ExportRecords", {}),
    (ANYONE, "GET /api/tournaments", None, {}),
    (ANYONE, "GET /api/tournaments/{tournament}", None, {}),
    (ANYONE, "GET /api/tournaments/{tournament}/tables.{suffix}", None, {}),
    (ANYONE, f"GET /api{TABLE}.{{suffix}}", None, {}),
    (ANYONE, f"GET /api{TABLE}/bots/{{bot}}", None, {}),
    (ANYONE, f"GET /api{TABLE}/bots/{{bot}}/matches", None, {}),
    (ANYONE, f"GET /api{TABLE}/deals/{{deal}}/{{rotation}}", None, {}),
    (ANYONE, "POST /api/play", None, {"game": "take-that"}),
    (ANYONE, "GET /api/play/{id}", None, {}),
    (ANYONE, "POST /api/play/{id}/moves", None, {"turn": -1, "move": 0}),
    (ANYONE, f"GET {small_install.PATH}", None, {}),
    (ANYONE, "GET /static/{asset}", None, {}),
    (ANYONE, "GET /editor/{script}", None, {}),
    (ANYONE, "GET /healthz", None, {}),
    (ANYONE, "GET /metrics", None, {}),
    (ANYONE, "GET /sign-in", None, {}),
    (ANYONE, "POST /sign-in", None, {"link": "{spare_link}"}),
    (ANYONE, "POST /sign-out", None, {}),
    (ANYONE, "GET /join", None, {}),
    (ANYONE, "POST /join", "Join", {"link": "{join_link}", "name": "new", "team": "{fresh}"}),
    (SIGNED_IN, None, "ListPeople", {}),
    (SIGNED_IN, "POST /team/link", "ReplaceLink", {"token_only": True}),
    (READERS, "GET /team", "ListChallenges", {"team": "foxes"}),
    (READERS, "GET /api/team/progress", None, {"team": "foxes"}),
    (READERS, "GET /team", None, {"edit": "foxes/fox@1"}),
    (TEAM, "POST /team/invitation", "Invite", {"team": "foxes"}),
    (READERS, "GET /team/version", "GetLogs", FOX),
    (READERS, "GET /team/version", "AwaitTrial", BROKEN),
    (READERS, "GET /team/version/files", "DownloadBot", FOX),
    (READERS, "GET /team/version/failure", None, BROKEN),
    (READERS, "GET /team/version/failure.json", "GetFailedMatch", BROKEN),
    (TEAM, "POST /api/team/uploads", "SubmitBot", {"name": "foxes/fox"}),
    (TEAM, "POST /team/restore", "RestoreBot", {"bot": "foxes/fox@1"}),
    (TEAM, "POST /team/choose", "ChooseBot", FOX),
    (TEAM, "POST /team/retire", "RetireBot", {"bot": "foxes/broken"}),
    (TEAM, None, "Play", {"name": "foxes/fox"}),
    (TEAM, None, "Leave", FOX),
    (TEAM, "POST /team/challenges", "StartChallenge", {**FOX, "rival": "greedy", "deals": 1}),
    (READERS, "GET /team/challenges/{challenge}", "GetChallenge", {"id": 1}),
    (READERS, "GET /team/challenges/{challenge}/{match}", None, {}),
    (READERS, "GET /team/challenges/{challenge}/{match}.json", None, {}),
    (TEAM, "POST /team/games", "StartOwnBotGame", FOX),
    (AUTHOR, "GET /api/play/own.{own}", None, {}),
    (AUTHOR, "POST /api/play/own.{own}/moves", None, {"turn": -1, "move": 0}),
    (AUTHOR, None, "PlayOwnBotGame", {"id": "own.{own}", "turn": -1, "move": "take"}),
    (READERS, None, "ListMilestones", {"team": "foxes"}),
    (READERS, "GET /team/milestone/records.jsonl", None, {"name": "past", "team": "foxes"}),
    (READERS, "GET /team/milestone/log.txt", None, {"name": "past", "team": "foxes"}),
    (READERS, None, "ExportAttempt", {"milestone": "past", "team": "foxes"}),
    (STAFF, "GET /staff", "GetStatus", {}),
    (STAFF, "GET /staff/teams", "ListTeams", {}),
    (STAFF, "GET /staff/people", None, {}),
    (STAFF, "GET /staff/milestones", None, {}),
    (STAFF, "GET /staff/milestone", None, {"name": "past"}),
    (STAFF, "GET /staff/milestone/grades.csv", None, {"name": "past"}),
    (STAFF, None, "GetGrades", {"milestone": "past"}),
    (STAFF, "GET /staff/entries.zip", "DownloadEntries", {}),
    (STAFF, "GET /staff/collusion", "FindCollusion", {}),
    (STAFF, "POST /staff/extensions", "MoveDeadline", {"team": "owls", "milestone": "past"}),
    (ORGANISER, "POST /staff/extensions", None, {"milestone": "spare", "time": "2001-01-01T00:00"}),
    (ORGANISER, None, "MoveDeadline", {"milestone": "spare", "time": 1}),
    (ORGANISER, "POST /staff/milestones", None, {**MILESTONE, "score": 55, "time": "1970-01-02T00:00"}),
    (ORGANISER, None, "AddMilestone", {**MILESTONE, "target": 0.55}),
    (ORGANISER, "POST /staff/milestones/remove", "RemoveMilestone", {"name": "{new_milestone}"}),
    (ORGANISER, "GET /team/version/files", "DownloadBot", {"bot": "root/sphinx"}),
    (ORGANISER, "GET /team/version", "GetLogs", {"bot": "root/sphinx"}),
    (ORGANISER, None, "SubmitBot", {"name": "sphinx", "hidden": True}),
    (ORGANISER, "POST /staff/disqualifications", "Disqualify", {"team": "leavers", "reason": "It left."}),
    (ORGANISER, "GET /staff/audit", "ListAudit", {}),
    (ORGANISER, "GET /staff/person", None, {"id": "leaver"}),
    (ORGANISER, "POST /staff/people/add", None, {"person": "{fresh}", "role": "assistant"}),
    (ORGANISER, None, "AddPerson", {"name": "{fresh}"}),
    (ORGANISER, "POST /staff/people/role", "SetRole", {"person": "leaver", "role": "entrant"}),
    (ORGANISER, "POST /staff/people/link", "ReplaceLink", {"person": "leaver"}),
    (ORGANISER, "POST /staff/people/move", "MovePerson", {"person": "leaver", "team": "elsewhere"}),
    (ORGANISER, "POST /staff/people/remove", "RemovePerson", {"person": "leaver"}),
    (ORGANISER, "POST /staff/people/erase", "ErasePerson", {"person": "{new_person}"}),
    (ORGANISER, "POST /staff/people/import", "ImportRoster", {"text": "id\nlisted"}),
    (ORGANISER, "POST /staff/settings", "SetContest", {"team_size": 4}),
    (ORGANISER, "POST /staff/people/joining", "SetJoining", {"open": True}),
    (ORGANISER, "POST /staff/deadline", "SetDeadline", {}),
    (ORGANISER, "GET /staff/finals", None, {}),
    (ORGANISER, "POST /staff/finals/plan", None, {"deals": 1}),
    (ORGANISER, None, "PlanTournament", {"tournament": {"bots": ["greedy", "random"]}}),
    (ORGANISER, "POST /staff/finals", None, {"name": "final", "deals": 1}),
    (ORGANISER, None, "StartTournament", {"name": "cup", "bots": ["greedy", "random"], "deals": 1}),
    (ORGANISER, None, "ExtendTournament", {"name": "played"}),
    (ORGANISER, "POST /staff/finals/cancel", "CancelTournament", {"name": "played"}),
    (ORGANISER, "POST /staff/finals/publish", "PublishTournament", {"name": "played"}),
]
# What a visitor still gets from a private contest.
WAYS_IN = {
    *("GET /sign-in", "POST /sign-in", "POST /sign-out", "GET /join", "POST /join", "Join", "GetServerInfo"),
    *("GET /healthz", "GET /metrics", f"GET {small_install.PATH}", "GET /static/{asset}", "GET /editor/{script}"),
}
SERVICES = {
    arena_pb2: ArenaServiceStub,
    contest_pb2: ContestServiceStub,
    course_pb2: CourseServiceStub,
    play_pb2: PlayServiceStub,
}
CALLS = {
    name: (module, method)
    for module in SERVICES
    for service in module.DESCRIPTOR.services_by_name.values()
    for name, method in service.methods_by_name.items()
}
STATUSES = {grpc.StatusCode.UNAUTHENTICATED: "sign in", grpc.StatusCode.PERMISSION_DENIED: "forbidden"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rights")
    randoms = ("--bot", "random") * 2
    arena("run", "--game", plain_game.__file__, *randoms, "--deals", 1, "--workers", 0, "--data", folder / "data")
    with Server(folder, *SMALL, "--workers", 0, "--no-sandbox", "--uploads-per-hour", 100) as server:
        for id, team in ((PERSON, "foxes"), ("mate", "foxes"), ("rival", "owls"), ("leaver", "leavers")):
            enrol(server, id, team)
        server.submit("rival", "owl")
        server.submit(PERSON, "fox", TALKS)
        server.submit(PERSON, "broken", FAILS)
        server.submit(PERSON, "flaky", FAILS_LATER.replace("FLAG", repr(str(folder / "fail"))))
        (folder / "fail").touch()
        with server.client(PERSON) as client:
            client.ask("StartChallenge", bot="fox", rival="owls/owl", deals=1)
            own = client.ask("StartOwnBotGame", bot="fox").game.id.removeprefix("own.")
            eventually(lambda: client.ask("GetChallenge", id=1).challenge.over, 120)
        eventually(lambda: (row := server.rows().get("foxes/flaky v1")) and row.faults, 120)
        server.tokens["helper"] = accounts.add(server.db, "helper", assistant=True)
        with server.client("root") as client:
            client.await_trial(client.submit("sphinx", zipped({"bot.py": TALKS}), hidden=True))
            for name, due in (("past", time.time()), ("spare", 0)):
                client.ask("AddMilestone", name=name, against="greedy", target=0.5, due=due, deals=1)
            eventually(lambda: client.ask("ListMilestones", team="foxes").standings[-1].HasField("score"), 120)
        house = ("--bot", "greedy", "--bot", "random", "--deals", 1)
        server.arena("root", "run", *house, "--name", "played")
        server.arena("root", "run", *house, "--name", "knockout", "--schedule", "knockout")
        visitor = signed_in(server, None)
        ladder = json.loads(visitor.get("/api/tournaments/ladder").text)
        bot = next(each["id"] for each in ladder["bots"] if each["name"] == "foxes/flaky")
        table = ladder["tables"][0]["id"]
        faulty = json.loads(visitor.get(f"/api/tournaments/ladder/tables/{table}/bots/{bot}/matches?faults=1").text)
        match = next(each for each in faulty["matches"] if each["faults"])
        started = visitor.send("POST", "/api/play", b'{"game": "take-that"}', {"Content-Type": "application/json"})
        server.places = {
            "game": "take-that",
            "general": "plain-game",
            "tournament": ladder["id"],
            "knockout": json.loads(visitor.get("/api/tournaments").text)["tournaments"][0]["id"],
            "table": table,
            "bot": bot,
            "suffix": "json",
            "deal": match["deal"],
            "rotation": match["rotation"],
            "challenge": 1,
            "match": 1,
            "own": own,
            "id": json.loads(started.text)["id"],
            "asset": "team.js",
            "script": "ace.js",
            "spare_link": enrol(server, "spare", "spares"),
        }
        yield server


def filled(server, fields):
    places = {**server.places, "fresh": f"team {time.monotonic_ns()}"}
    if "{join_link}" in fields.values() or "team" in fields:
        places["join_link"] = joining.set_open(server.db, LOCAL_USER, True)
    if "{new_person}" in fields.values():
        enrol(server, places.setdefault("new_person", places["fresh"]), "newcomers")
    if "{new_milestone}" in fields.values():
        with server.client("root") as client:
            client.ask(
                "AddMilestone", name=places.setdefault("new_milestone", places["fresh"]), against="greedy", target=1
            )
    return {name: value.format(**places) if isinstance(value, str) else value for name, value in fields.items()}


def ask_route(server, pages, route, fields):
    method, path = route.format(**server.places).split()
    if method == "GET":
        return pages.get(path + "?" + "&".join(f"{name}={quote(str(value))}" for name, value in fields.items()))
    if path == "/api/team/uploads":
        return pages.upload(fields["name"], {"bot.py": TALKS.encode()})
    if path.startswith("/api/"):
        return pages.send(method, path, json.dumps(fields).encode(), {"Content-Type": "application/json"})
    return pages.post(path, **fields)


def by_route(server, id, route, fields):
    answer = ask_route(server, signed_in(server, id), route, fields)
    # A conflict comes after the rights have been checked. To an assistant, a hidden bot does not exist.
    assert answer.status in (200, 303, 401, 403, 409) or (answer.status, id) == (404, "helper"), answer.text
    if answer.status == 401 or answer.headers.get("Location") == "/sign-in":
        return "sign in", answer.text
    return "forbidden" if answer.status in (403, 404) else "allowed", answer.text


def by_call(server, id, name, fields):
    module, method = CALLS[name]
    if name == "Play":
        request = play_pb2.PlayRequest(hello=play_pb2.Hello(protocol_version=PROTOCOL_VERSION, **fields))
    else:
        chunk = {"chunk": zipped({"bot.py": TALKS})} if name == "SubmitBot" else {}
        request = getattr(module, method.input_type.name)(**fields, **chunk)
    with server.client(id) as client, open_channel(server.address) as channel:
        call = getattr(SERVICES[module](channel), name)
        try:
            reply = call(iter([request]) if method.client_streaming else request, metadata=client.metadata, timeout=60)
            replies = (
                [next(reply)] if name == "WatchTournament" else list(reply) if method.server_streaming else [reply]
            )
            return "allowed", str(replies)
        except grpc.RpcError as error:
            later = {
                grpc.StatusCode.FAILED_PRECONDITION,
                grpc.StatusCode.ALREADY_EXISTS,
                grpc.StatusCode.RESOURCE_EXHAUSTED,
            }
            if (error.code(), id) == (grpc.StatusCode.NOT_FOUND, "helper"):
                return "forbidden", error.details()
            assert error.code() in {*STATUSES, *later}, error.details()
            return STATUSES.get(error.code(), "allowed"), error.details()


@pytest.mark.parametrize(("allowed", "route", "call", "fields"), RIGHTS, ids=[f"{row[1]} {row[2]}" for row in RIGHTS])
def test_each_route_and_call_keeps_to_the_table(server, allowed, route, call, fields):
    for who, id in CALLERS.items():
        expected = "allowed" if who in allowed else "forbidden" if id else "sign in"
        for ask, name in ((by_route, route), (by_call, call)):
            if not name:
                continue
            outcome, text = ask(server, id, name, filled(server, fields))
            assert outcome == expected, f"{name} for the {who}: {text[-300:]}"
            if who not in READERS and name != f"GET {small_install.PATH}":
                assert SECRET not in text and not re.search(rf'[>"]{PERSON}["<]', text), f"{name} tells the {who}"
            if id and fields.get("token_only") and outcome == "allowed":
                server.tokens[id] = signing_in.replace_token(server.db, LOCAL_USER, id).token


def test_the_table_has_every_route_and_every_call(server):
    def shape(route):
        return re.sub(r"\{\w+\}", "{}", route)

    contest = SimpleNamespace(db=server.db, is_private=False)
    app = create_app(server.db, SimpleNamespace(contest=contest, own_bot_games=None))
    served = {
        f"{method} {route.path}" if hasattr(route, "methods") else f"GET {route.path}/{{file}}"
        for route in app.routes
        for method in getattr(route, "methods", {"GET"}) - {"HEAD"}
    }
    assert {shape(route) for _, route, _, _ in RIGHTS if route} == set(map(shape, served))
    assert {call for _, _, call, _ in RIGHTS if call} == set(CALLS)


def test_the_team_does_see_what_is_kept_from_the_others(server):
    pages = signed_in(server, "mate")
    for bot in ("fox", "broken", "flaky"):
        assert SECRET in pages.get(f"/team/version?bot={bot}").text
    assert f">{PERSON}<" in pages.get("/team").text
    for route in (f"{TABLE}/bots/{{bot}}", f"{TABLE}/deals/{{deal}}/{{rotation}}"):
        assert all(NOTED in pages.get(root + route.format(**server.places)).text for root in ("", "/api"))
    assert SECRET in by_call(server, "mate", "ExportRecords", {})[1]
    assert by_route(server, PERSON, "GET /api/play/own.{own}", {})[0] == "allowed"


def test_a_servers_matches_can_be_reviewed(server):
    flags = ("--bot", "foxes/fox", "--matches", 1, "--sims", 20, "--json")
    assert json.loads(server.arena("mate", "review", "ladder", *flags).stdout)["games"][0]["moves"] > 0


def test_a_challenge_gives_away_nothing_of_the_rival(server):
    with server.client("rival") as client:
        id = client.ask("StartChallenge", rival="foxes/flaky", deals=1).challenge.id
        result = eventually(lambda: (got := client.ask("GetChallenge", id=id)).challenge.over and got, 120)
    assert any(json.loads(record)["faults"] for record in result.records)
    pages = signed_in(server, "rival")
    shown = [pages.get(f"/team/challenges/{id}{rest}") for rest in ("", "/1", "/2", "/3", "/1.json")]
    assert {answer.status for answer in shown} == {200}
    assert SECRET not in str(result) + "".join(answer.text for answer in shown)


@pytest.mark.parametrize(
    ("route", "fields"),
    [(route, fields) for _, route, _, fields in RIGHTS if route and route.startswith("POST")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_form_can_be_posted_from_another_site(server, route, fields):
    pages, fields = signed_in(server, "root"), filled(server, fields)
    if route.startswith("POST /api/play"):
        # Another site can send a form, but no JSON.
        assert pages.post(route.format(**server.places).split()[1], **fields).status == 415
        return
    for token in ("", signed_in(server, "rival").csrf):
        pages.csrf = token
        assert ask_route(server, pages, route, fields).status == 403


def test_a_private_contest_gives_a_visitor_only_the_ways_in_and_a_rival_what_is_public(server):
    server.kill()
    server.flags += ("--private",)
    server.start()
    for allowed, route, call, fields in RIGHTS:
        for ask, name in ((by_route, route), (by_call, call)):
            if not name:
                continue
            outcome, text = ask(server, None, name, filled(server, fields))
            assert outcome == ("allowed" if name in WAYS_IN else "sign in"), name
            if name != f"GET {small_install.PATH}" and not name.startswith(("GET /static", "GET /editor")):
                assert not re.search(rf"foxes|owls|greedy|\b{PERSON}\b", text), name
            if allowed == ANYONE and "/api/play/" not in name:  # The restart has closed that game.
                assert ask(server, "rival", name, filled(server, fields))[0] == "allowed", name
