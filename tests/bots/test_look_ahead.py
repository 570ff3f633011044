"""`arena engine`."""

import json

import pytest

from arena_bots.look_ahead import Engine
from arena_bots.stdio import to_json
from arena_engine.games import GAMES
from arena_protocol.turns import TurnEncoder
from arena_protocol.v1.play_pb2 import Turn
from support import ROOT, arena, need
from support.manual import blocks_of
from support.referee import script


def turn_of(game, **options):
    """A turn in mid-game that has a choice, as bytes."""
    setup = GAMES[game].setup(4, options)
    state = setup.new_game(1)
    for made in range(1000):
        if made >= 6 and len(state.legal_moves()) > 1:
            break
        state.apply(state.legal_moves()[0])
    return state, TurnEncoder(setup).encode(state.view(state.seat()), state.legal_moves(), "m", 7)


def asker():
    engine = Engine()
    return lambda ask, **request: engine.answer(json.dumps({"ask": ask, **request}).encode())


@pytest.mark.parametrize("game", GAMES)
def test_a_sample_fits_the_view_and_can_be_played_to_its_end(game):
    state, turn = turn_of(game)
    ask = asker()
    first = now = ask("sample", turn=turn.hex())
    assert (first["seat"], first["legal"]) == (state.seat(), state.legal_moves())
    field = game.replace("-", "_")
    assert ask("legal", state=0, view=True)["turn"][field] == to_json(Turn.FromString(turn))[field]
    while now["legal"]:
        now = ask("apply", state=now["state"], move=now["legal"][now["state"] % len(now["legal"])])
    assert (now["seat"], min(now["ranks"]), len(now["scores"])) == (-1, 1, 4)
    assert {"state": 0, **ask("legal", state=0)} == first


@pytest.mark.parametrize("game", GAMES)
def test_json_and_bytes_get_the_same_answers(game):
    state, turn = turn_of(game)
    answers = []
    for sent in (turn.hex(), to_json(Turn.FromString(turn))):
        ask = asker()
        answers.append([ask("search", turn=sent, sims=100), ask("playouts", count=5), ask("playouts", count=5, seed=3)])
    assert answers[0] == answers[1]
    searched, played, reseeded = answers[0]
    assert searched["move"] in played["moves"] == state.legal_moves()
    assert played["values"] != reseeded["values"]
    assert all(-1 <= value <= 1 for value in played["values"])


@pytest.mark.parametrize("policy", ["tactics", "greedy", "random"])
def test_playouts_can_start_from_a_state(policy):
    ask = asker()
    moves = ask("sample", turn=turn_of("tightrope")[1].hex())["legal"][:2]
    answer = ask("playouts", state=0, moves=moves, count=3, policy=policy)
    assert (answer["moves"], len(answer["values"])) == (moves, 2)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"ask": "serch"}, "search"),
        ({"ask": "search", "sim": 5}, "sims"),
        ({"ask": "search", "sims": 10**9}, "100000"),
        ({"ask": "apply", "state": 0, "move": 0}, "sample first"),
        ({"ask": "playouts", "moves": [999]}, "legal moves"),
        ({"ask": "playouts", "policy": "best"}, "tactics"),
        ({"ask": "sample", "turn": "zz"}, "cannot be read"),
        ({"ask": "sample", "turn": {"game": "chess"}}, "chess"),
        ({"ask": "sample", "turn": {"game": "dealt", "players": 4}}, "no view"),
        ({"ask": "sample", "turn": {"game": "dealt", "players": 4, "dealt": {}}}, ""),
    ],
)
def test_a_mistake_is_answered_with_its_cause(request_, cause):
    ask = asker()
    ask("search", turn=turn_of("tightrope")[1].hex(), sims=1)
    assert cause in ask(**request_)["error"]


def test_the_command_answers_every_line():
    lines = ["nonsense", "", json.dumps({"ask": "search", "turn": turn_of("dealt")[1].hex(), "sims": 10})]
    answers = [json.loads(line) for line in arena("engine", input="\n".join(lines)).stdout.splitlines()]
    assert [list(answer) for answer in answers] == [["error"], ["move"]]


def test_a_bot_starts_it_in_the_sandbox_and_pays_for_its_time(tmp_path):
    need("bwrap")
    code = """
        import json, subprocess
        from arena_bots import run
        engine = subprocess.Popen(["arena", "engine"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

        def choose(turn):
            request = {"ask": "playouts", "turn": turn._message.hex(), **turn.params}
            print(json.dumps(request), file=engine.stdin, flush=True)
            return json.loads(engine.stdout.readline())["moves"][0]

        run(choose)
    """
    bot = script(tmp_path, "seer", code)
    flags = ("--game", "tightrope", "--players", 3, "--deals", 1, "--seed", 1, "--sandbox", "--move-time", 0.1)
    assert "Passed" in arena("check", f"{bot}:count=1", *flags, "--bank", 5, cwd=tmp_path).stdout
    slow = arena("check", f"{bot}:count=100000", *flags, "--bank", 1, cwd=tmp_path, check=False)
    assert "ran out of time" in slow.stdout + slow.stderr


@pytest.mark.release
@pytest.mark.timeout(1500)
def test_the_manuals_go_bot_is_clearly_above_greedy_in_four_games_in_the_sandbox(tmp_path):
    need("bwrap", "go")
    (source,) = (block.text for block in blocks_of((ROOT / "docs/look-ahead.md").read_text()) if block.language == "go")
    assert len(source.splitlines()) < 100
    (tmp_path / "ahead.go").write_text(source)
    flags = ("--bot", "ahead.go", "--bot", "greedy", "--sandbox", "--deals", 40, "--seed", 1, "--workers", 0, "--json")
    clearly_above = set()
    for table in json.loads(arena("run", *flags, cwd=tmp_path, timeout=1400).stdout)["tables"]:
        ahead, greedy = sorted(table["rows"], key=lambda row: row["bot"])
        gap, error = ahead["elo"] - greedy["elo"], ahead["error"] + greedy["error"]
        print(table["game"], round(gap), "±", round(error))
        assert ahead["faults"] == 0
        if gap > error:
            clearly_above.add(table["game"])
    assert clearly_above >= {"tightrope", "dealt", "thirteen", "take-that"}
