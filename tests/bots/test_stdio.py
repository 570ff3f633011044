import json
import os
import subprocess
import sys

import pytest
from google.protobuf import json_format
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_bots.stdio import from_json, to_json
from arena_engine.games import GAMES
from arena_protocol.turns import TurnEncoder, encode_result, encode_turns, encode_welcome
from arena_protocol.v1.play_pb2 import Hello, PlayRequest, PlayResponse, Turn
from support import ROOT
from support.manual import blocks_of
from support.protocol import python_bot, refereeing, turns_of

BRIDGE = [sys.executable, "-m", "arena_bots.stdio", "--"]
HELLO = (
    'import json, os, sys, time\nprint(json.dumps({"hello": {"protocol_version": 1, "batchSize": 9}}), flush=True)\n'
)
BOM = "import os\nos.write(1, bytes([0xEF, 0xBB, 0xBF]))\n"
PLAY = """
for line in sys.stdin:
    print("thinking, on the wrong stream")
    answers = [{"turn_id": turn["id"], "move": turn["legal_moves"][-1]} for turn in json.loads(line)["turns"]]
    print(json.dumps({"answers": answers}), end="\\r\\n", flush=True)
"""


def test_a_bot_plays_in_json_lines_and_its_stray_prints_are_kept_as_output(tmp_path):
    turns = turns_of("dealt", 9)
    with refereeing(BRIDGE + python_bot(tmp_path, BOM + HELLO + PLAY)) as referee:
        assert referee.hello.batch_size == 9
        assert [answer.move for answer in referee.ask(turns)] == [Turn.FromString(t).legal_moves[-1] for t in turns]
        assert referee.finish() == (0, "thinking, on the wrong stream\n" * 2)


def test_each_line_is_protobufs_json_with_zeros_written_out():
    turns = [turn for game in GAMES for turn in turns_of(game, 30)] + turns_of("take-that", 1, rounds=3)
    sent = encode_welcome(Hello()) + encode_turns(turns, 0, 5) + encode_result("m", "dealt", 0, [-1, 0], [2, 1])
    response = PlayResponse.FromString(sent)
    plain = to_json(response)
    assert json_format.Parse(json.dumps(plain), PlayResponse()) == response
    assert (plain["turns"][0]["id"], plain["turns"][0]["seat"], plain["results"][0]["fault"]) == (0, 0, "")
    assert plain["turns"][0].keys() & {game.replace("-", "_") for game in GAMES} == {"tightrope"}


@pytest.mark.parametrize(
    ("then", "status", "words"),
    [
        ("input(); sys.exit(5)", 5, ""),
        ("input(); os.kill(os.getpid(), 9)", 137, ""),
        ("input(); print('{\"anwsers\": []}', flush=True); time.sleep(600)", 76, 'no field named "anwsers"'),
        ("input(); print('{' + ' ' * 2**23, flush=True); time.sleep(600)", 76, "longer than 4194304 bytes"),
    ],
)
def test_the_bridge_ends_with_its_bot_and_says_why(tmp_path, then, status, words):
    with refereeing(BRIDGE + python_bot(tmp_path, HELLO + then)) as referee:
        ended, output = referee.wait()
    assert ended == status
    assert words in output
    assert "Traceback" not in output


def test_a_bot_that_ignores_the_end_of_its_input_is_stopped(tmp_path):
    with refereeing(
        BRIDGE + python_bot(tmp_path, "import os\nprint(os.getpid())\n" + HELLO + "input(); time.sleep(600)")
    ) as referee:
        status, output = referee.finish()
    assert status == 0
    with pytest.raises(ProcessLookupError):
        os.kill(int(output), 0)


def test_a_missing_program_is_one_line(tmp_path):
    environment = {**os.environ, "ARENA_BOT_ADDRESS": f"unix://{tmp_path}/play"}
    done = subprocess.run([*BRIDGE, "./absent"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (127, "Cannot run ./absent: No such file or directory\n")


KEYS = st.sampled_from(["hello", "answers", "turn_id", "move", "error", "games", "batch_size", "other"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(KEYS, VALUES).map(json.dumps).map(str.encode) | st.binary() | st.just(b'{"hello":' * 100_000))
def test_any_line_gives_a_request_or_one_line_of_explanation(line):
    try:
        assert isinstance(from_json(line), PlayRequest)
    except ValueError as error:
        assert len(str(error).splitlines()) == 1


def test_the_manuals_sample_turn_is_what_a_bot_is_sent():
    blocks = blocks_of((ROOT / "docs/protocol.md").read_text())
    shown, answer = (json.loads(block.text) for block in blocks if block.language == "json")
    setup = GAMES["take-that"].setup(2, {"rounds": 1})
    (state := setup.new_game(1)).apply(34)
    turn = TurnEncoder(setup).encode(state.view(1), state.legal_moves(), "3f9c2a71d04be865", 4821)
    assert to_json(PlayResponse.FromString(encode_turns([turn], 1, 6000))) == shown
    assert state.move_name(from_json(json.dumps(answer).encode()).answers[0].move) == "lay 26"
