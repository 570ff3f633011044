"""Sessions, uploads from a page, going back, practice and challenges, on a real server."""

import html
import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from arena.client.addresses import address_beside
from arena.client.calls import Client
from arena.contest import access_codes, entries, roster, settings
from arena.contest.rights import LOCAL_USER
from arena.contest.signing_in import WRONG_SECRET_SECONDS
from arena.web.failure_lines import blamed_line
from arena_engine.errors import ArenaError
from arena_engine.records import replay
from arena_tournaments.bot_files.limits import MAX_ARCHIVE_BYTES, MAX_FILES
from support import eventually
from support.server import FIRST_MOVE, SMALL, Server, zipped
from support.team_pages import enrol, signed_in

pytestmark = pytest.mark.slow

BOT = {"bot.py": FIRST_MOVE.encode()}
FAILS = "from arena_bots import run\nrun(lambda turn: 1 / 0)\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limits = ("--uploads-per-hour", 5, "--challenges-per-hour", 2)
    with Server(tmp_path_factory.mktemp("team"), *SMALL, "--workers", 0, "--no-sandbox", *limits) as server:
        yield server


@contextmanager
def deadline_at(server, when, practice=False):
    entries.set_deadline(server.db, LOCAL_USER, when)
    settings.change(server.db, LOCAL_USER, practice=practice)
    try:
        yield
    finally:
        entries.set_deadline(server.db, LOCAL_USER, None)


def error_of(answer):
    return answer.status, json.loads(answer.text)["error"]


def test_a_session_ends_for_good_when_it_signs_out_or_its_person_is_removed(server):
    link = enrol(server, "leaver", "leavers")
    first, second = signed_in(server, "leaver"), signed_in(server, None)
    assert second.post("/sign-in", link=f" {link}\n").status == 303
    copied = {name: morsel.value for name, morsel in first.cookies.items()}
    first.post("/sign-out")
    first.cookies.load(copied)
    assert [first.get("/team").status, second.get("/team").status] == [303, 200]
    roster.remove(server.db, LOCAL_USER, "leaver")
    assert second.get("/team").status == 303
    assert access_codes.secret_in(link) not in server.log.read_text()


def test_the_cookie_is_hidden_from_scripts_and_secure_behind_a_proxy_with_tls(server):
    def cookie(headers):
        pages = signed_in(server, None)
        pages.cookies.clear()
        return pages.send("GET", "/sign-in", None, headers).headers["Set-Cookie"].split("; ")

    assert {"httponly", "samesite=lax", "secure"} <= set(cookie({"X-Forwarded-Proto": "https"}))
    assert "secure" not in cookie({})


def test_the_page_with_a_new_token_has_all_that_a_terminal_needs(server):
    page = signed_in(server, "typist").post("/team/link", token_only="on").text
    address, token = (re.search(f'id="{name}"[^>]*>([^<]+)', page)[1] for name in ("server", "token"))
    with Client(address, token) as client:
        assert client.info().account == "typist"


@pytest.mark.parametrize(
    ("pages", "has_tls", "address"),
    [
        ("http://[::1]:8413", False, "grpc://[::1]:7413"),
        ("https://arena.example:8413", True, "grpcs://arena.example:7413"),
        ("https://arena.example/cs188", False, "grpcs://arena.example:443"),
        ("https://arena.example:8443", False, "grpcs://arena.example:8443"),
    ],
)
def test_calls_go_to_the_pages_host_and_through_their_proxy(pages, has_tls, address):
    assert address_beside(pages, 7413, has_tls) == address


def test_wrong_links_take_turns_however_many_come_at_once_and_lock_nobody_out(server):
    guessers, began = [signed_in(server, None) for _ in range(4)], time.monotonic()
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda pages: pages.post("/sign-in", link="link_00"), guessers))
    assert time.monotonic() - began >= 4 * WRONG_SECRET_SECONDS
    assert {answer.status for answer in answers} == {401}
    assert signed_in(server, "honest").get("/team").status == 200


def test_a_team_has_one_allowance_for_pages_and_calls_and_bad_uploads_leave_nothing(server):
    for id in ("one", "two"):
        enrol(server, id, "busy")
    pages = signed_in(server, "one")
    path, body, headers = pages.upload_request("bot", BOT)
    assert error_of(pages.send("POST", path, body[:-12], headers)) == (400, "The upload is damaged. Send it again.")
    assert "no bot.toml" in error_of(pages.upload("bot", {"notes.txt": b"hello"}))[1]
    assert pages.upload("bot", {"../bot.py": b"", "bot.toml": b'run = "python bot.py"'}).status == 400
    many = {f"f{number}": b"" for number in range(MAX_FILES)} | {"bot.toml": b'run = "python f1"'}
    assert "the limit is 10,000" in error_of(pages.upload("bot", many))[1]
    assert not [name for name in server.versions() if name.startswith("busy/")]
    assert not list((server.data / "incoming").iterdir())
    server.submit("two", "bot")
    assert error_of(pages.upload("bot", BOT))[0] == 429


@contextmanager
def begun_upload(pages, length=None):
    """Gives a connection that has sent an upload's headers, and the body that it owes."""
    path, body, headers = pages.upload_request("bot", BOT)
    cookie = "; ".join(f"{name}={morsel.value}" for name, morsel in pages.cookies.items())
    headers |= {"Host": pages.host, "Cookie": cookie, "Content-Length": length or len(body)}
    host, port = pages.host.split(":")
    with socket.create_connection((host, int(port)), 60) as connection:
        lines = [f"POST {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
        connection.sendall("\r\n".join(lines).encode())
        yield connection, body


def test_an_upload_over_the_size_limit_is_refused_before_it_is_sent(server):
    with begun_upload(signed_in(server, "large"), MAX_ARCHIVE_BYTES + 1) as (connection, _):
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_upload_counts_by_its_last_byte(server):
    pages = signed_in(server, "slow")
    with begun_upload(pages) as (connection, body):
        connection.sendall(body[:50])
        eventually(lambda: list((server.data / "incoming").glob("*/upload")))
        with deadline_at(server, time.time()):
            time.sleep(1)  # More than the server may have kept it waiting, which does not count against it.
            connection.sendall(body[50:])
            assert connection.recv(100).startswith(b"HTTP/1.1 409")


def test_an_acknowledged_upload_and_the_session_outlast_a_kill(server):
    pages = signed_in(server, "durable")
    assert pages.upload("bot", BOT).status == 200
    server.kill()
    server.start()
    pages.host = server.pages.removeprefix("http://")
    eventually(lambda: "is playing" in pages.get("/team").text, 120)
    assert server.submit("durable", "bot").version.version == 1, "a call with the same files gives the same version"


def test_every_submission_keeps_its_own_time_and_practice_never_changes_the_entry(server):
    def entry():
        return entries.of_team(server.db, "timely").number

    first = server.submit("timely", "fox").version
    server.submit("timely", "fox", FIRST_MOVE + "# 2")
    server.submit("timely", "fox")
    again = server.versions()["timely/fox@1"]
    assert again.submitted == again.submissions[0] == first.submitted
    assert again.submissions[0] < server.versions()["timely/fox@2"].submitted < again.submissions[1]
    assert entry() == 1
    assert "A final would enter it" in server.arena("timely", "bots", "restore", "fox@2").stderr

    pages = signed_in(server, "timely")
    with deadline_at(server, time.time()):
        assert error_of(pages.upload("fox", BOT))[0] == 409
        pages.post("/team/restore", bot="fox@1")
        assert "entries are fixed" in pages.get("/team").text
    with deadline_at(server, time.time(), practice=True):
        assert server.submit("timely", "fox", FIRST_MOVE + "# 3").version.practice
        pages.post("/team/restore", bot="fox@1")
        assert "fox v1 is playing again" in html.unescape(pages.get("/team").text)
        pages.post("/team/choose", bot="fox@3")
        assert entry() == 2


def test_challenges_are_rationed_unrated_and_replay(server, tmp_path):
    server.submit("keen", "fox")
    server.submit("keen", "fox", FIRST_MOVE + "# 2")
    server.submit("other", "owl")
    server.submit("other", "owl", FIRST_MOVE + "# 2")
    with server.client("keen") as client:
        for rival, message in (("other/owl@1", "only the version in play"), ("search:sims=999999", "no bot")):
            with pytest.raises(ArenaError, match=message), server.client("keen") as refused:
                refused.ask("StartChallenge", rival=rival)
        assert client.ask("ListChallenges").left == 2
    file = tmp_path / "matches.jsonl"
    result = json.loads(server.arena("keen", "challenge", "fox@1", "--deals", 2, "--records", file, "--json").stdout)
    records = list(map(json.loads, file.read_text().splitlines()))
    assert len(records) == 6 and all(replay(record).finished for record in records)
    assert {name for record in records for name in record["bots"]} == {"keen/fox v1", "keen/fox v2"}
    assert result["ahead"] + result["level"] + result["behind"] == 12, "two pairs of seats in each match"
    assert not any(record["shuffles"] == records[0]["shuffles"] for record in server.records())
    pages = signed_in(server, "keen")
    assert pages.post("/team/challenges", rival="greedy", deals=1).headers["Location"].startswith("/team/challenges/")
    eventually(lambda: not json.loads(pages.get("/api/team/progress").text)["busy"], 120)
    pages.post("/team/challenges", rival="greedy")
    assert "The limit is 2 challenges an hour" in pages.get("/team").text


def test_a_person_plays_their_own_bot_to_the_end_and_reads_a_failed_trial(server):
    server.submit("player", "fox")
    assert "Guest" in server.arena("player", "bots", "play", "fox", input="1\n" * 500).stdout.splitlines()[-1]
    server.submit("player", "fox", FAILS)
    record = json.loads(server.arena("player", "bots", "failure", "fox@2").stdout)
    assert record["bots"][replay(record).faults[0].seat] == "player/fox v2"


def test_people_are_managed_from_another_machine_and_one_who_is_moved_stops_playing_for_the_old_team(server, tmp_path):
    (tmp_path / "class.csv").write_text("id,team\n71,Greens\n")
    server.arena("root", "roster", "import", tmp_path / "class.csv", "--links", tmp_path / "links.csv")
    _, _, server.tokens["71"], link, *_ = (tmp_path / "links.csv").read_text().splitlines()[1].split(",")
    assert link.startswith(f"{server.pages}/sign-in#")
    (tmp_path / "live.py").write_text(FIRST_MOVE)
    with server.dialled_in("71", tmp_path / "live.py") as live:
        server.arena("root", "roster", "move", "71", "Browns")
        assert "revoked" in live.communicate(timeout=60)[1]
    link = server.arena("root", "roster", "open").stdout.strip()
    joined = json.loads(server.arena(None, "join", link, "--name", "new", "--team", "Pinks", "--json").stdout)
    server.tokens["new"] = joined["token"]
    people = json.loads(server.arena("new", "roster", "list", "--json").stdout)["people"]
    assert [(person["name"], person["team"]) for person in people] == [("new", "Pinks")]


def test_an_archive_from_a_page_is_the_same_version_as_its_files(server):
    pages = signed_in(server, "zipper")
    answers = [pages.upload("bot", files) for files in (BOT, {"Fox.ZIP": zipped({"fox/bot.py": FIRST_MOVE})})]
    assert [json.loads(answer.text)["version"] for answer in answers] == [1, 1]


@pytest.mark.parametrize(
    ("file", "output", "line"),
    [
        ("fox.py", 'File "/b/fox.py", line 5, in a\n  File "/b/fox.py", line 2, in b\n  File "/k/kit.py", line 1', 2),
        ("fox.cpp", "arena.hpp:4:1: note: here\nbot.cpp:3:5: error: no", 3),
        ("Fox.java", "\tat Fox.choose(Fox.java:2)\n\tat Fox.main(Fox.java:5)", 2),
        ("fox.py", 'File "/b/fox.py", line 99', None),
    ],
)
def test_the_blamed_line_is_the_innermost_in_the_bots_own_file(file, output, line):
    blamed = blamed_line("", f"Traceback (most recent call last):\n  {output}", {file: "1\n2\n3\n4\n5\n"})
    assert (blamed and blamed.number) == line
