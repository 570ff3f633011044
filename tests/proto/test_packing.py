"""The fast packer, against protobuf's own code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_engine.fast.packing import INT, INT_LISTS, INTS, Layout
from arena_protocol.layouts import layout
from arena_protocol.v1.play_pb2 import Hello, MatchResult, Turn
from arena_protocol.v1.views_pb2 import Cards

quick = settings(derandomize=True, max_examples=150, deadline=None)
INT32 = st.integers(-(2**31), 2**31 - 1) | st.integers(-130, 130)
INT64 = st.integers(-(2**63), 2**63 - 1) | st.sampled_from([-(2**63), 2**63 - 1, -113])
TURN_FIELDS = {"id": INT64, "match_id": st.text(), "seat": INT32, "legal_moves": st.lists(INT32, max_size=200)}
TURN = layout(Turn, *TURN_FIELDS)


@quick
@given(st.tuples(*TURN_FIELDS.values()).map(list))
def test_protobuf_and_the_packer_read_each_others_bytes(values):
    message = Turn(**dict(zip(TURN_FIELDS, values, strict=True)))
    assert Turn.FromString(TURN.pack(values)) == message
    assert TURN.unpack(message.SerializeToString()) == values


@quick
@given(st.lists(st.lists(INT32, max_size=150), max_size=6))
def test_lists_of_lists_are_repeated_messages(lists):
    messages = layout(Turn, "options").unpack(packed := Layout([(5, INT_LISTS)]).pack([lists]))[0]
    assert [Cards.FromString(message).cards for message in messages] == lists
    assert Layout([(5, INT_LISTS)]).unpack(packed) == [lists]


def test_a_bool_stays_a_bool_and_none_leaves_a_field_out():
    hello = layout(Hello, "skip_catalogue", "name")
    assert hello.pack([True, None]) == Hello(skip_catalogue=True).SerializeToString()
    assert hello.unpack(hello.pack([True, None]))[0] is True
    assert hello.unpack(b"")[0] is False


def test_unknown_fields_are_skipped_and_unpacked_lists_are_read():
    newer = MatchResult(match_id="m", seat=2, scores=[1, 2], fault="x").SerializeToString()
    fixed32, fixed64, lone_score = b"\x7d" + bytes(4), b"\x79" + bytes(8), b"\x20\x03"
    assert Layout([(4, INTS), (1, INT)]).unpack(newer + fixed32 + fixed64 + lone_score) == [[1, 2, 3], 0]


def test_a_message_that_is_cut_short_is_refused():
    whole = TURN.pack([None, None, None, [1, 300, -1]])
    for size in range(1, len(whole)):
        with pytest.raises(ValueError, match="ends inside"):
            TURN.unpack(whole[:size])


@quick
@given(st.binary(max_size=40))
def test_any_bytes_give_values_or_a_value_error(data):
    try:
        values = Layout([(1, INT_LISTS), (2, INTS), (3, INT)]).unpack(data)
    except ValueError:
        return
    assert list(map(type, values)) == [list, list, int]


@pytest.mark.parametrize("game", ["tightrope", "thirteen"])
def test_a_oneof_is_read_in_one_place_whichever_field_is_set(game):
    sent = Turn(seat=2, **{game: {"round": 3}})
    assert layout(Turn, "seat", "view").unpack(sent.SerializeToString()) == [2, getattr(sent, game).SerializeToString()]
