"""The bytes that the referee sends, read by protobuf's own parser."""

import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_engine.games import GAMES
from arena_protocol.channels import MAX_BATCH, MAX_MESSAGE_BYTES
from arena_protocol.layouts import view_codec
from arena_protocol.turns import (
    TurnEncoder,
    encode_answers,
    encode_error,
    encode_result,
    encode_turns,
    encode_welcome,
    moves_in_order,
)
from arena_protocol.v1.play_pb2 import Answer, Hello, MatchResult, PlayRequest, PlayResponse, Turn
from support import ROOT
from support.manual import blocks_of, run_page
from support.protocol import positions, turns_of

every_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


def plain(value):
    return value if isinstance(value, int) else [plain(getattr(item, "cards", item)) for item in value]


def test_the_views_of_a_turn_are_the_engines_games():
    names = [field.name for field in Turn.DESCRIPTOR.oneofs_by_name["view"].fields]
    assert names == [*(view_codec(game).turn_field for game in GAMES), "general"]


@every_game
def test_a_view_message_has_the_fields_of_its_view_class(game):
    message = Turn.DESCRIPTOR.fields_by_name[view_codec(game.id).turn_field].message_type
    assert set(message.fields_by_name) == set(game.view_type.field_names())


@every_game
def test_a_turn_carries_the_view_field_for_field_and_gives_it_back(game):
    for players in game.seats:
        setup, codec = game.setup(players), view_codec(game.id)
        encoder = TurnEncoder(setup)
        for state in positions(setup, players):
            view, legal = state.view(state.seat()), state.legal_moves()
            sent = encoder.turn_in(state, "é", 2**53 - 1)
            assert sent == encoder.encode(view, legal, "é", 2**53 - 1)
            turn = Turn.FromString(sent)
            message = getattr(turn, turn.WhichOneof("view"))
            assert {name: plain(getattr(message, name)) for name in view.fields()} == view.fields()
            assert (turn.game, turn.players, turn.seat, turn.legal_moves) == (game.id, players, state.seat(), legal)
            assert (turn.match_id, turn.seed) == ("é", 2**53 - 1)
            assert repr(codec.decode(message.SerializeToString())) == repr(view)


def test_options_are_json_and_defaults_are_left_out():
    def options(game, **chosen):
        sent = Turn.FromString(turns_of(game, 1, **chosen)[0]).options
        return {name: json.loads(sent[name]) for name in sent}

    assert options("take-that", expert=True, rounds=2) == {"expert": True}
    assert options("thirteen", deck={"1": 6, "2+": 4}) == {"deck": {"1": 6, "2+": 4}}


def test_turns_are_numbered_and_responses_can_be_joined():
    turns = turns_of("dealt", 3)
    result = encode_result("m", "take-that", 1, (4, -9), (1, 2), "crash: \udc80")
    response = PlayResponse.FromString(encode_turns(turns[:2], 127, 6000) + result + encode_turns(turns[2:], 0, 0))
    sent = [(turn.id, turn.match_id, turn.time_left_ms) for turn in response.turns]
    assert sent == [(127, "m0", 6000), (128, "m1", 6000), (0, "m2", 0)]
    assert list(response.results) == [
        MatchResult(match_id="m", game="take-that", seat=1, scores=[4, -9], ranks=[1, 2], fault="crash: \\udc80")
    ]


def test_the_welcome_explains_the_moves_and_cards_of_the_games_in_the_hello():
    def catalogues(**hello):
        welcome = PlayResponse.FromString(encode_welcome(Hello(**hello))).welcome
        assert welcome.protocol_version == 1
        return {catalogue.game: catalogue for catalogue in welcome.catalogues}

    assert list(catalogues()) == list(GAMES)
    assert not catalogues(skip_catalogue=True)
    (dealt,) = catalogues(games=["dealt", "chess"]).values()
    moves = {move.text: {field.name: value for field, value in move.ListFields()[1:]} for move in dealt.moves}
    assert moves["pair 11 at 0"] == {"kind": "pair", "value": 11, "position": 0}
    assert moves["take X at 9"] == {"kind": "take", "card": list(dealt.cards).index("X"), "position": 9}
    assert [move.text for move in dealt.moves] == [*map(GAMES["dealt"].move_name, range(GAMES["dealt"].move_count))]


def test_a_full_batch_of_long_errors_fits_in_one_message():
    assert len(encode_answers([encode_error(2**53, "\N{FOX FACE}" * 10**4)] * MAX_BATCH)) < MAX_MESSAGE_BYTES


def test_the_generator_reports_stale_code_and_mends_it(tmp_path):
    pytest.importorskip("grpc_tools")
    shutil.copytree(ROOT / "proto", tmp_path / "proto")
    generate = [sys.executable, tmp_path / "proto/generate.py"]
    module = tmp_path / "proto/arena_protocol/v1/views_pb2.py"
    committed = module.read_bytes()
    module.write_text("")
    checked = subprocess.run([*generate, "--check"], capture_output=True, text=True)
    assert (checked.returncode, module.read_text()) == (1, "")
    assert "views_pb2.py" in checked.stderr
    subprocess.run(generate, check=True)
    assert module.read_bytes() == committed


def test_the_manuals_command_generates_stubs(tmp_path):
    pytest.importorskip("grpc_tools", reason="needs the tools that `make generate` installs")
    blocks = [block for block in blocks_of((ROOT / "docs/protocol.md").read_text()) if "grpc_tools" in block.text]
    status, printed = run_page(blocks, tmp_path, shrink=False)
    assert status == 0, printed
    assert "class PlayServiceStub" in (tmp_path / "page/stubs/arena_protocol/v1/play_pb2_grpc.py").read_text()


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 2**53), st.lists(st.integers(0, 2**31 - 1), max_size=5), st.binary(max_size=4), st.integers(0))
def test_the_quick_reading_of_answers_agrees_with_protobuf_or_declines(first, moves, noise, place):
    answers = [Answer(turn_id=id, move=move) for id, move in enumerate(moves, first)]
    data = PlayRequest(answers=answers).SerializeToString()
    assert moves_in_order(data, first) == moves
    place %= len(data) + 1
    changed = data[:place] + noise + data[place + len(noise) :]
    if (read := moves_in_order(changed, first)) is not None:
        answers = [Answer(turn_id=id, move=move) for id, move in enumerate(read, first)]
        assert PlayRequest.FromString(changed) == PlayRequest(answers=answers)


@pytest.mark.parametrize("other", [{"turn_id": 9}, {"move": None}, {"move": -1}, {"error": ""}, {"note": "why"}])
def test_the_quick_reading_leaves_all_else_to_protobuf(other):
    answers = [Answer(turn_id=7, move=1), Answer(**{"turn_id": 8, "move": 1} | other)]
    assert moves_in_order(PlayRequest(answers=answers).SerializeToString(), 7) is None
