"""A contest from start to finish, through the commands."""

import json
import os
import signal
import subprocess
import urllib.request
import zipfile
from itertools import islice

import pytest

from arena_protocol.v1 import arena_pb2 as pb
from support import arena, eventually, need, refusal
from support.referee import kit_bot
from support.server import FIRST_MOVE, SMALL, Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    need("bwrap")
    with Server(tmp_path_factory.mktemp("story"), *SMALL, "--workers", 2) as server:
        yield server


def test_serve_submit_dial_in_run_a_tournament_and_read_the_tables(server, tmp_path):
    for name in ("ada", "bo"):
        server.tokens[name] = arena("token", "add", name, "--data", server.data).stdout.strip()
    submitted = server.arena("ada", "submit", kit_bot(tmp_path, "fox", setup="print('fox is awake')"))
    assert submitted.stdout == "ada/fox v1 passed its trial, and is on the ladder.\n"
    with server.dialled_in("bo", kit_bot(tmp_path, "owl")) as owl:
        server.wait_for_deals("ada/fox v1", 10)
        server.wait_for_deals("bo/owl v1", 11)
        run = server.arena(
            "root", "run", "--name", "cup", "--bot", "ada/fox", "--bot", "bo/owl", "--deals", 6, "--json"
        )
        owl.send_signal(signal.SIGINT)
        assert "Left after" in owl.communicate(timeout=60)[1]
    (table,) = json.loads(run.stdout)["tables"]
    assert {(row["bot"], row["version"], row["matches"], row["faults"]) for row in table["rows"]} == {
        ("ada/fox", 1, 18, 0),
        ("bo/owl", 1, 18, 0),
        ("greedy", None, 18, 0),
    }
    ladder = json.loads(server.arena(None, "ratings", "ladder", "--json").stdout)["tables"][0]["rows"]
    assert {row["bot"]: row["elo"] for row in ladder}["greedy"] == 1500
    assert not any(record["faults"] for record in server.records())
    exported = server.arena("bo", "export", "cup").stdout
    assert len({str(json.loads(line)["shuffles"]) for line in exported.splitlines()}) == 18, (
        "each rotation is a new deal"
    )
    (tmp_path / "cup.jsonl").write_text(exported)
    assert len(arena("replay", tmp_path / "cup.jsonl", "--json").stdout.splitlines()) == 18
    assert "fox is awake" in server.arena("ada", "logs", "fox").stdout
    assert "cup" in server.arena(None, "tournaments", "list").stdout
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{server.pages}/tournaments") as page:
        assert "cup" in page.read().decode()
    stored = b"".join(path.read_bytes() for path in server.data.glob("arena.sqlite*"))
    assert server.tokens["ada"].encode() not in stored


def test_a_stock_client_lists_the_services_and_fetches_ratings(server):
    need("grpcurl")

    def grpcurl(what):
        return subprocess.run(
            ["grpcurl", "-plaintext", server.address, what], capture_output=True, text=True, check=True
        ).stdout

    assert {"arena_protocol.v1.ArenaService", "arena_protocol.v1.PlayService"} <= set(grpcurl("list").split())
    assert json.loads(grpcurl("grpc.health.v1.Health/Check")) == {"status": "SERVING"}
    server.wait_for_deals("greedy", 1)
    (table,) = json.loads(grpcurl("arena_protocol.v1.ArenaService/GetRatings"))["tables"]
    assert {row["bot"]: row["elo"] for row in table["rows"]}["greedy"] == 1500


def test_a_rejection_says_why_and_the_old_version_plays_on(server, tmp_path):
    server.submit("cy", "cat")
    broken = kit_bot(tmp_path, "cat", "print('thinking hard'); 1 / 0")
    rejected = server.arena("cy", "submit", broken, check=False)
    assert rejected.returncode == 1
    assert "cy/cat v2 is rejected" in rejected.stdout
    assert "ZeroDivisionError" in rejected.stdout
    assert "thinking hard" in rejected.stderr
    assert rejected.stderr.count("Traceback") == 1
    assert server.versions()["cy/cat@1"].state == pb.BOT_STATE_ACTIVE
    server.wait_for_deals("cy/cat v1", 1)


def test_a_mix_up_of_ports_or_folders_is_pointed_out(server, tmp_path):
    assert "serves web pages" in refusal("info", "--server", server.pages.removeprefix("http://"))
    assert str(tmp_path / "arena-data") in arena("token", "add", "lost", cwd=tmp_path).stderr


def test_a_version_is_its_content_and_a_new_one_takes_the_old_ones_row(server):
    assert [server.submit("di", "elk", FIRST_MOVE + f"# {n}").version.version for n in (1, 1)] == [1, 1]
    server.wait_for_deals("di/elk v1", 1)
    assert server.submit("di", "elk", FIRST_MOVE + "# 2").version.version == 2
    server.wait_for_deals("di/elk v2", 1)
    assert "di/elk v1" not in server.rows()
    assert server.submit("di", "elk", FIRST_MOVE + "# 1").version.version == 1
    assert server.versions()["di/elk@2"].state == pb.BOT_STATE_REPLACED
    server.arena("di", "bots", "retire", "elk")
    eventually(lambda: not any(label.startswith("di/") for label in server.rows()))


def test_submit_builds_here_for_the_servers_platform_and_the_server_never_builds(server, tmp_path):
    (tmp_path / "bot.py").write_text(FIRST_MOVE)
    (tmp_path / "bot.toml").write_text(
        'name = "built"\nrun = "python bot.py"\nbuild = "echo $ARENA_TARGET >> target.txt"'
    )
    server.arena("ed", "submit", tmp_path)
    info = json.loads(server.arena(None, "info", "--json").stdout)
    assert info["sandboxed"] and "numpy" in info["packages"] and "python" in info["runtimes"]
    server.arena("ed", "bots", "download", "built@1", "built.zip")
    assert zipfile.ZipFile(server.folder / "built.zip").read("target.txt").decode() == info["platform"] + "\n"


def test_a_second_server_on_the_same_folder_or_port_refuses_to_start(server, tmp_path):
    assert "Another server" in refusal("serve", "--data", server.data, "--grpc", "127.0.0.1:0")
    assert "already in use" in refusal("serve", "--grpc", server.address, cwd=tmp_path)
    assert "--web" in refusal("serve", "--grpc", "0", "--web", server.pages.removeprefix("http://"), cwd=tmp_path)


def test_a_tournament_can_be_cancelled_and_resumed(server):
    with server.client("root") as client:
        request = pb.StartTournamentRequest(name="endless", bots=["greedy", "random"], deals=10_000_000)
        client.stub.StartTournament(request, metadata=client.metadata)
        next(report for report in client.watch("endless") if report.matches_played)
    server.arena("root", "tournaments", "cancel", "endless")
    watched = server.arena(None, "tournaments", "watch", "endless", check=False)
    assert (watched.returncode, "greedy" in watched.stdout, "cancelled" in watched.stderr) == (1, True, True)
    assert "is a server's" in arena("resume", "endless", "--data", server.data).stderr
    with server.client() as client:
        reports = client.watch("endless")
        first = next(reports)
        assert any(report.matches_played > first.matches_played for report in islice(reports, 20))
    server.arena("root", "tournaments", "cancel", "endless")


@pytest.mark.slow
def test_a_final_enters_each_owners_choice_after_the_deadline(tmp_path):
    flags = ("--game", "take-that", "--game", "thirteen", "--players", 3, "--ladder-deals", 0, "--workers", 0)
    with Server(tmp_path, *flags, "--no-sandbox") as server:
        for owner, name, mark in [("ada", "fox", 1), ("ada", "fox", 2), ("bo", "owl", 3), ("bo", "elk", 4)]:
            server.submit(owner, name, f"{FIRST_MOVE}# {mark}")
        server.arena("ada", "bots", "choose", "fox@1")
        server.arena("root", "deadline", "now")
        for late in (["submit", kit_bot(tmp_path, "late")], ["bots", "choose", "fox"], ["bots", "retire", "fox"]):
            assert "Submissions closed" in refusal(*late, *server.flags_for("ada"))
        final = server.arena("root", "run", "--entrants", "--deals", 2)
        assert "Overall" in final.stdout
        assert server.rows("final").keys() == {"ada/fox v1", "bo/elk v1", "greedy"}
        server.arena("root", "deadline", "2999-01-01 12:00+01:00")
        assert server.submit("ada", "hare").reason == ""


def test_another_address_needs_tls_or_insecure(tmp_path):
    for flag in ("--grpc", "--web"):
        assert "--insecure" in refusal("serve", flag, "0.0.0.0:0", cwd=tmp_path)
    assert "cannot be used" in refusal("serve", "--grpc", "0", "--cert", "no.pem", "--key", "no.key", cwd=tmp_path)


@pytest.mark.slow
def test_over_tls_a_bot_is_submitted_and_dials_in_even_with_a_proxy_set(tmp_path):
    need("openssl")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=arena"
    subprocess.run(["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    env = {
        "ARENA_CA": str(tmp_path / "cert.pem"),
        "http_proxy": "http://127.0.0.1:9",
        "https_proxy": "http://127.0.0.1:9",
    }
    with Server(tmp_path, *SMALL, "--workers", 0, "--no-sandbox", "--cert", "cert.pem", "--key", "key.pem") as server:
        assert server.pages.startswith("https://")
        assert "grpcs://" in refusal("info", "--server", server.address)
        assert "ARENA_CA" in refusal("info", "--server", f"grpcs://{server.address}")
        assert "passed" in server.arena("ada", "submit", kit_bot(tmp_path, "fox"), env=env).stdout
        with server.dialled_in("bo", kit_bot(tmp_path, "owl"), env={**os.environ, **env}):
            eventually(lambda: "bo/owl" in server.arena(None, "ratings", env=env).stdout)


def test_with_no_working_sandbox_uploads_are_refused_with_the_remedy(tmp_path):
    with Server(tmp_path, *SMALL, "--workers", 0, launcher=("env", f"PATH={tmp_path}")) as server:
        line = refusal("submit", kit_bot(tmp_path, "fox"), *server.flags_for("ada"))
    assert "bubblewrap" in line and "--no-sandbox" in line


@pytest.mark.slow
def test_a_version_is_named_as_it_is_shown_on_the_server_and_in_its_folder(server):
    for edition in ("first", "second"):
        server.submit("fi", "yak", f"print('{edition} yak')\n{FIRST_MOVE}")
    server.arena("root", "run", "--name", "yaks", "--bot", "fi/yak v1", "--bot", "fi/yak@v2", "--deals", 1)
    assert "first yak" in server.arena("fi", "logs", "yak v1", "--tournament", "yaks").stdout
    for name in ("fi/yak v1", "fi/yak@v1", "fi/yak@1"):
        assert "first yak" in arena("logs", name, "--tournament", "yaks", "--data", server.data).stdout


@pytest.mark.slow
def test_submit_says_which_version_a_final_would_enter(server, tmp_path):
    server.submit("gus", "gnu")
    throwaway = server.arena("gus", "submit", kit_bot(tmp_path, "scrap"))
    assert throwaway.stderr.endswith("a final would enter gus/scrap v1.\n")
    server.arena("gus", "bots", "choose", "gnu v1")
    later = server.arena("gus", "submit", kit_bot(tmp_path, "gnu"))
    assert "gus/gnu v2 passed" in later.stdout
    assert later.stderr.endswith("a final would enter gus/gnu v1. `arena bots choose` picks another.\n")
