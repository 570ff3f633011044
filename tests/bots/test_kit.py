import json
import os
import random
import subprocess

import pytest

from arena_engine.games import GAMES
from arena_protocol.turns import TurnEncoder, encode_result, encode_turns
from arena_protocol.v1.play_pb2 import Turn
from support.protocol import TOKEN, positions, python_bot, refereeing, turns_of

FIRST_LEGAL = "from arena_bots import run\nrun(lambda turn: turn.legal[0])"


def first_legal(turns):
    return [Turn.FromString(turn).legal_moves[0] for turn in turns]


@pytest.mark.parametrize("tcp", [False, True])
def test_a_bot_says_hello_answers_in_order_and_exits_with_the_stream_despite_a_proxy(tmp_path, tcp):
    source = "from arena_bots import run\nrun(lambda turn: turn.legal[0], games=['Krass Kariert'], name='fox')"
    turns = turns_of("dealt", 300)
    proxy = {
        "http_proxy": "http://127.0.0.1:1",
        "grpc_proxy": "http://127.0.0.1:1",
        "no_proxy": "",
        "no_grpc_proxy": "",
    }
    with refereeing(python_bot(tmp_path, source), tcp=tcp, env=proxy) as referee:
        hello = referee.hello
        assert (hello.protocol_version, hello.games, hello.name, hello.batch_size) == (1, ["dealt"], "fox", 1024)
        assert referee.metadata["authorization"] == f"Bearer {TOKEN}"
        answers = referee.ask(turns, first_id=0)
        assert [(answer.turn_id, answer.move) for answer in answers] == list(enumerate(first_legal(turns)))
        assert all(answer.HasField("move") for answer in answers)
        assert referee.finish() == (0, "")


def test_a_turn_shows_the_engines_view_the_moves_text_and_a_seeded_generator(tmp_path):
    source = """
        import json
        from arena_bots import run

        def choose(turn):
            assert 0 < turn.time_left <= 6 and turn.view is turn.view
            seen = [turn.game, turn.seat, turn.match_id, turn.view.fields(), str(turn.view), turn.rng.random()]
            print(json.dumps([*seen, turn.legal, [f"{move}" for move in turn.legal], vars(turn.legal[0])]))
            return turn.legal[0]

        run(choose)
    """
    turns, expected = [], []
    for game in GAMES.values():
        for _, state in zip(range(20), positions(game.setup(), 3), strict=False):
            view, legal, seed = state.view(state.seat()), state.legal_moves(), 2**53 - 1 - len(turns)
            turns.append(TurnEncoder(game.setup()).encode(view, legal, "match", seed))
            seen = [game.id, state.seat(), "match", view.fields(), str(view), random.Random(seed).random()]
            names = [state.move_name(move) for move in legal]
            expected.append([*seen, legal, names, {**game.move_parts(legal[0]), "text": names[0]}])
    with refereeing(python_bot(tmp_path, source)) as referee:
        referee.ask(turns)
        assert [json.loads(line) for line in referee.finish()[1].splitlines()] == expected


def test_a_move_is_an_int_with_parts_and_a_turn_knows_every_option(tmp_path):
    source = """
        import copy, pickle
        from arena_bots import run

        def choose(turn):
            move = turn.legal[0]
            assert (move.kind, move.position) == ("lay", None)
            assert f"{[move]} {move:>7}" == f"[lay {move.card}]  lay {move.card}"
            assert f"{move:d}" == str(int(move)) and turn.card_name(move.card) == str(move.card)
            assert str(pickle.loads(pickle.dumps(move))) == str(copy.deepcopy(move)) == move.text
            assert turn.options == {"expert": True, "rounds": 2}
            turn.view.sample(1).apply(move)
            return move

        run(choose)
    """
    with refereeing(python_bot(tmp_path, source)) as referee:
        (answer,) = referee.ask(turns_of("take-that", 1, expert=True))
    assert answer.error == ""


def test_an_exception_costs_one_turn_and_its_traceback_is_kept(tmp_path):
    source = """
        from arena_bots import run

        def choose(turn):
            if turn.match_id == "m2":
                raise ValueError("é\\udc80" * 5000 + " the end")
            return turn.legal[0 // (turn.match_id != "m1")]

        run(choose)
    """
    with refereeing(python_bot(tmp_path, source)) as referee:
        answers = referee.ask(turns_of("thirteen", 4))
        status, output = referee.finish()
    assert [answer.HasField("move") for answer in answers] == [True, False, False, True]
    assert 'bot.py", line 7, in choose' in answers[1].error
    assert "kit.py" not in answers[1].error
    assert "ZeroDivisionError" in answers[1].error
    assert answers[1].error in output
    assert answers[2].error.endswith("the end")
    assert len(answers[2].error.encode()) <= 3000
    assert status == 0


def test_a_move_may_be_a_numpy_int_or_text_and_anything_else_is_reported(tmp_path):
    source = """
        import numpy
        from arena_bots import run

        def choose(turn):
            move = turn.legal[0]
            return [int(move), numpy.int8(move), str(move), None, 1.0, True, "fold", [move], -1, 2**70][turn.seed]

        run(choose)
    """
    turns = turns_of("tightrope", 10)
    with refereeing(python_bot(tmp_path, source)) as referee:
        answers = referee.ask(turns)
    assert [answer.move for answer in answers[:3]] == first_legal(turns[:3])
    assert answers[3].error == "The bot returned None, which is not a move. Return one of turn.legal."
    assert all("is not a move" in answer.error and not answer.HasField("move") for answer in answers[3:])


def test_finished_answers_leave_while_a_later_choice_is_still_running(tmp_path):
    source = """
        from arena_bots import run

        def choose(turn):
            while turn.match_id == "m2":
                pass
            return turn.legal[0]

        run(choose)
    """
    with refereeing(python_bot(tmp_path, source)) as referee:
        referee.send(encode_turns(turns_of("dealt", 4), 1, 6000))
        assert [answer.turn_id for answer in referee.answers(2)] == [1, 2]


def test_sys_exit_in_choose_ends_the_process_with_its_status(tmp_path):
    source = "import sys, arena_bots\narena_bots.run(lambda turn: sys.exit(7) if turn.seed == 2 else turn.legal[0])"
    with refereeing(python_bot(tmp_path, source)) as referee:
        referee.send(encode_turns(turns_of("dealt", 4), 1, 6000))
        assert referee.wait() == (7, "")


def test_results_reach_the_callback_and_its_exception_harms_no_match(tmp_path):
    source = """
        from arena_bots import run

        def on_result(result):
            print(result)
            raise KeyError("oops")

        run(lambda turn: turn.legal[0], on_result=on_result)
    """
    with refereeing(python_bot(tmp_path, source)) as referee:
        referee.send(encode_result("m", "take-that", 1, [4, -9], [1, 2], "timeout: late"))
        assert referee.ask(turns_of("take-that", 1))[0].HasField("move")
        _, output = referee.finish()
    assert "match_id='m', game='take-that', seat=1, scores=[4, -9], ranks=[1, 2], fault='timeout: late'" in output
    assert "KeyError: 'oops'" in output


def test_a_batch_holds_one_game_and_a_failing_turn_costs_only_its_own_match(tmp_path):
    source = """
        import numpy
        from arena_bots import run_batch

        def choose_batch(turns):
            print(turns[0].game, len(turns))
            moves = numpy.array([turn.rng.choice(turn.legal) for turn in turns])
            assert not any(turn.game == "dealt" and turn.seed == 1 for turn in turns)
            return [] if turns[0].game == "tightrope" else moves

        run_batch(choose_batch, batch_size=64)
    """
    turns = turns_of("thirteen", 5) + turns_of("dealt", 3) + turns_of("tightrope", 1)
    with refereeing(python_bot(tmp_path, source)) as referee:
        assert referee.hello.batch_size == 64
        answers = referee.ask(turns)
        _, output = referee.finish()
    assert output.startswith("thirteen 5\ndealt 3\ndealt 1\n")
    assert "returned 0 moves for 1 turns" in answers.pop().error
    assert "AssertionError" in answers.pop(6).error
    sent = [Turn.FromString(turn) for turn in turns[:6] + turns[7:8]]
    assert [answer.move for answer in answers] == [random.Random(turn.seed).choice(turn.legal_moves) for turn in sent]


@pytest.mark.parametrize(("address", "hint"), [("", "Try: arena check "), ("unix://nobody-listens", "ended: ")])
def test_a_bot_with_no_referee_ends_with_one_line(tmp_path, address, hint):
    environment = {**os.environ, "ARENA_BOT_ADDRESS": address.replace("//", f"//{tmp_path}/")}
    done = subprocess.run(python_bot(tmp_path, FIRST_LEGAL), env=environment, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert hint in line
    assert done.returncode != 0


def test_the_kit_loads_nothing_heavy(tmp_path):
    source = "import sys, arena_bots\nprint(*{name.partition('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output(python_bot(tmp_path, source), text=True).split())
    assert "arena_engine" in loaded
    assert not loaded & {"grpc", "asyncio", "numpy", "rich", "pydantic", "ray", "typer", "arena_tournaments"}
