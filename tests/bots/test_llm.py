"""The language-model player, against a mock endpoint and a real small model, on loopback."""

import json
import os
import socket
import subprocess
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from arena_bots.llm import move_in
from arena_bots.scaffold import create_bot
from arena_bots.turn import Move
from support import arena, eventually, refusal
from support.referee import play, script
from support.server import Server

pytestmark = pytest.mark.slow

KEY = "sk-test-0123456789abcdef"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHORT = {"games": ["take-that"], "players": 2, "options": {"rounds": 1}, "deals": 1, "move_time": 60}


def says(text):
    message = {"role": "assistant", "content": text, "reasoning_content": "Let me think."}
    return 200, {"choices": [{"message": message}], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


def first_move(request):
    listed = request["messages"][1]["content"].partition("Your legal moves:\n")[2]
    return says(f"I choose.\n**MOVE:** `{listed.splitlines()[0]}`.")


@contextmanager
def endpoint(answer):
    """`answer(number, request)` gives a status and a body. Yields the address, and the most requests at once."""
    numbers, under_way, seen = count(), set(), Counter()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            under_way.add(self)
            seen["most"] = max(seen["most"], len(under_way))
            assert self.headers["Authorization"] == f"Bearer {KEY}"
            status, body = answer(next(numbers), json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            under_way.remove(self)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", seen
        server.shutdown()


@pytest.fixture
def owl(tmp_path, monkeypatch):
    """Plays the starter against an endpoint; gives what was played and the totals of its notes."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    create_bot("llm", tmp_path / "owl")

    def played_with(url, params="", **flags):
        played = play(f"{tmp_path / 'owl'}:model=mock,url={url}{params}", "random", **SHORT | flags)
        notes = [noted.note for match in played.matches for noted in match.notes]
        assert KEY not in repr(played.matches) + played.output
        return played, sum((Counter(note.numbers) for note in notes), Counter()), notes

    return played_with


def test_the_starter_plays_through_an_endpoint_and_keeps_its_reasoning(owl):
    requests = []

    def answer(number, request):
        requests.append(request)
        time.sleep(0.01)
        return first_move(request)

    with endpoint(answer) as (url, seen):
        played, totals, notes = owl(url, ",concurrency=2,max_tokens=77", deals=3)
    assert played.faults == []
    assert totals == {"requests": len(notes), "prompt_tokens": 100 * len(notes), "reply_tokens": 10 * len(notes)}
    assert notes[0].text.startswith("Let me think.\nI choose.")
    assert seen["most"] == 2
    system, user = requests[0]["messages"]
    assert "twist" in system["content"] and "hand" in user["content"]
    assert requests[0]["max_completion_tokens"] == 77


def test_limits_timeouts_and_nonsense_cost_no_match(owl):
    retries = []

    def answer(number, request):
        if len(request["messages"]) > 2:
            retries.append(request["messages"][3]["content"])
        if number == 5:
            time.sleep(4)
        return {0: (429, {}), 1: (503, {}), 2: says(f"MOVE: fly {KEY}")}.get(number % 7) or first_move(request)

    with endpoint(answer) as (url, _):
        played, totals, _ = owl(url, ",timeout=3,concurrency=1")
    assert played.faults == []
    assert totals["illegal_replies"] > 0 == totals["outages"]
    assert retries[0].startswith('"fly [key]" is not a legal move.')


def test_a_model_that_never_names_a_move_plays_at_random_until_its_tokens_are_spent(owl):
    with endpoint(lambda *_: says(None)) as (url, _):
        played, totals, _ = owl(url, ",tries=2,match_tokens=440")
    assert played.faults == []
    assert (totals["illegal_replies"], totals["random_moves"]) == (8, 4)
    assert totals["out_of_tokens"] > 0


@pytest.mark.parametrize(
    ("reply", "number", "message"),
    [
        ((429, {"error": {"message": "slow down"}}), "outages", "EndpointOutage: Error code: 429"),
        ((200, b"<html>"), "outages", "not a chat completion"),
        ((401, {"error": {"message": f"bad key {KEY}"}}), "refusals", "bad key [key]"),
    ],
)
def test_the_endpoints_failures_are_told_from_the_models(owl, reply, number, message):
    with endpoint(lambda *_: reply) as (url, _):
        played, totals, _ = owl(url, ",one_process=true")
    assert totals == {number: 2}
    assert [message in fault.message for fault in played.faults] == [True, True]


def test_an_endpoint_that_never_answers_is_an_outage_and_not_a_slow_bot(owl):
    ended = threading.Event()
    with endpoint(lambda *_: ended.wait(60) and (500, {})) as (url, _):
        played, totals, _ = owl(url, move_time=1, bank=4)
        ended.set()
    assert (played.kinds, totals) == ({"error"}, {"outages": 2})


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("MOVE: lay 4", "lay 4"),
        ("Maybe MOVE: take. No.\nmove: Lay 41.\nThat is best.", "lay 41"),
        ("<think>MOVE: take</think>\n**lay 41**", "lay 41"),
        ('{"move": "take"}', "take"),
        ("Move:\ntake", "take"),
        ("MOVE: lay 414", None),
        ("MOVE: lay 4 or take", None),
        ("", None),
    ],
)
def test_a_reply_is_read_as_models_write_it(reply, expected):
    legal = [Move(number) for number in range(3)]
    for move, text in zip(legal, ["lay 4", "lay 41", "take"], strict=True):
        move.text = text
    assert getattr(move_in(reply, legal)[0], "text", None) == expected


def test_a_key_is_refused_in_a_name_and_in_an_upload(tmp_path):
    create_bot("llm", tmp_path / "owl")
    for params in (f"model=a,api_key={KEY}", f"url=http://me:{KEY}@127.0.0.1/v1"):
        line = refusal("run", "--bot", f"owl:{params}", "--bot", "random", cwd=tmp_path)
        assert "environment" in line and KEY not in line
    (tmp_path / "owl" / "secret.txt").write_text(KEY)
    with Server(tmp_path, "--game", "thirteen", "--ladder-deals", 0, "--workers", 0, "--no-sandbox") as server:
        done = server.arena("ada", "submit", tmp_path / "owl", env={"OPENAI_API_KEY": KEY}, check=False)
        assert "secret.txt" in done.stderr
        assert server.versions() == {}


def test_without_an_endpoint_it_says_how_to_name_one(tmp_path):
    arena("new", "llm", "owl", cwd=tmp_path)
    flags = ("--game", "thirteen", "--players", 2, "--deals", 1)
    done = arena("check", "owl", *flags, cwd=tmp_path, env={"OPENAI_BASE_URL": ""}, check=False)
    assert "OPENAI_BASE_URL=" in done.stdout + done.stderr


@pytest.fixture
def real_endpoint():
    """The `release` extra's `transformers serve`, which fetches the model from Hugging Face the first time."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = f"transformers serve {MODEL} --host 127.0.0.1 --port {port} --dtype float32 --default-seed 1"
    quiet = {"HF_HUB_DISABLE_UPDATE_CHECK": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}

    def is_up():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command.split(), env=os.environ | quiet) as server:
        try:
            eventually(is_up, 600)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.mark.release
@pytest.mark.timeout(1800)
def test_a_real_small_model_finishes_its_matches(tmp_path, real_endpoint):
    arena("new", "llm", "owl", cwd=tmp_path)
    owl = f"owl:model={MODEL},move_time=600,timeout=300,max_tokens=32,tries=2,concurrency=1"
    short = ("--game", "thirteen", "--players", 2, "--option", "deck=4:5,4+:5", "--deals", 1, "--seed", 1)
    env = {"OPENAI_BASE_URL": real_endpoint, "no_proxy": "127.0.0.1"}
    arena("run", "--bot", owl, "--bot", "random", *short, "--workers", 0, cwd=tmp_path, env=env, timeout=1200)
    records = [json.loads(line) for line in arena("export", "tournament", cwd=tmp_path).stdout.splitlines()]
    notes = [note for record in records for note in record["notes"]]
    totals = sum((Counter(note["numbers"]) for note in notes), Counter())
    print(len(notes), "moves", totals, *(note["text"] for note in notes), sep="\n")
    assert [record["faults"] for record in records] == [[], []]
    assert totals["prompt_tokens"] > 300 * totals["requests"] >= 300 * len(notes) > 0
    assert 0 < totals["reply_tokens"] <= 32 * totals["requests"]
    assert totals["requests"] - totals["illegal_replies"] == len(notes) - totals["random_moves"]


def test_an_async_choose_has_its_turns_under_way_together_and_one_exception_costs_one_match(tmp_path):
    code = """
        import asyncio
        from arena_bots import run
        waiting, failed = set(), []

        async def choose(turn):
            waiting.add(turn)
            await asyncio.sleep(0)
            turn.note(together=len(waiting))
            waiting.remove(turn)
            if not failed:
                failed.append(turn)
                raise ValueError("once")
            return turn.legal[0]

        run(choose)
    """
    played = play(script(tmp_path, "many", code), "random", **SHORT | {"deals": 6})
    assert [fault.message for fault in played.faults] == ["ValueError: once"] * 2
    assert max(noted.note.numbers["together"] for match in played.matches for noted in match.notes) > 1
