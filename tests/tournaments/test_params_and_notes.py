"""A bot's parameters, its own clock, and the notes on its moves."""

from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_engine.errors import ArenaError
from arena_engine.records import replay
from arena_tournaments.bot_files.local_bots import beside, find_bot
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.model.params import params_text, values_of
from arena_tournaments.store import matches, notes, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.workers.opening import InProcess
from support.referee import kit_bot, plan_of, play, raw_bot

DUEL = {"games": ["take-that"], "players": 2}


def stored(folder, plan):
    db = Database(folder / "data", create=True)
    with closing(InProcess()) as workers:
        drive(running.remaining_job(db, running.start(db, plan, "cup", "cup"), None), workers)
    return db, tournaments.find(db, "cup")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("depth=2, greed = 0.5,", {"depth": 2, "greed": 0.5}),
        ('w=[1,2],say="a, b",on=true', {"w": [1, 2], "say": "a, b", "on": True}),
        (
            "url=http://a:1/v1?b=c,id=007,x=NaN,big=1e999,none=",
            {"url": "http://a:1/v1?b=c", "id": "007", "x": "NaN", "big": "1e999", "none": ""},
        ),
    ],
)
def test_values_are_json_where_they_parse_and_else_text(tmp_path, text, values):
    assert values_of(find_bot(f"{kit_bot(tmp_path, 'fox')}:{text}").params) == values


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(st.sampled_from("abc"), st.text(' ,="[]1a\n') | st.floats(-9, 9) | st.lists(st.booleans())))
def test_any_values_can_be_written_and_read_back(values):
    assert values_of(params_text(values)) == values


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("depth", '"depth" is not a parameter'),
        ("greed=0,5", '"5" is not a parameter'),
        ("a=1,a=2", "given twice"),
        ("move_time=soon", "not a time"),
        ("move_time=0", "at least 1ms"),
        ("a=" + "x" * 1000, "at most 1,000"),
    ],
)
def test_a_mistake_in_them_is_named(tmp_path, text, words):
    with pytest.raises(ArenaError, match=words):
        find_bot(f"{kit_bot(tmp_path, 'fox')}:{text}")


def test_a_path_may_hold_a_colon_and_a_files_backslashes_are_mended_only_in_the_path(tmp_path):
    assert find_bot(kit_bot(tmp_path / "run:a=1", "fox")).params == ""
    kit_bot(tmp_path / "bots", "owl")
    assert beside(tmp_path / "cup.toml", r"bots\owl.py:split=a\b") == rf"{tmp_path}/bots/owl.py:split=a\b"


def test_each_variant_is_an_entrant_with_its_own_parameters_and_clock(tmp_path):
    fox = kit_bot(tmp_path, "fox", "turn.note(turn.params, clock=turn.time_left)")
    db, cup = stored(tmp_path, plan_of(f"{fox}:depth=2", f"{fox}:move_time=30s,style=shy", **DUEL, deals=1))
    said = {}
    for record in matches.records(db, cup):
        for note in record["notes"]:
            said.setdefault((record["bots"][note["seat"]], note["text"]), []).append(note["numbers"]["clock"])
    assert {key: round(max(clocks)) for key, clocks in said.items()} == {
        ("fox:depth=2", "{'depth': 2}"): 6,
        ("fox:move_time=30s,style=shy", "{'style': 'shy'}"): 180,
    }


def test_a_note_is_kept_with_its_move_even_if_the_turn_fails_and_its_numbers_add_up(tmp_path):
    body = """
        move = turn.legal[0]
        turn.note(move, tokens=2, bad=float("nan"))
        turn.note("é" * 2000, tokens=1)
        return move if turn.seat else 1 / 0
    """
    db, cup = stored(tmp_path, plan_of(kit_bot(tmp_path, "fox", body), "random", **DUEL, deals=1))
    failed, played = sorted(matches.records(db, cup), key=lambda record: not record["faults"])
    assert [note["turn"] for note in failed["notes"]] == [failed["faults"][0]["turn"]]
    for note in played["notes"]:
        assert note["text"].splitlines()[0] == played["moves"][note["turn"]]
        assert (note["seat"], note["numbers"]) == (1, {"tokens": 3}) and 1998 <= len(note["text"].encode()) <= 2000
    assert replay(played).finished
    count = len(played["notes"]) + 1
    assert notes.totals(db, cup.events[0].id) == {1: [("tokens", count, 3 * count)]}
    assert not any("notes" in record for record in matches.records(db, cup, may_read=lambda bot: bot.name != "fox"))


def test_the_referee_holds_a_bot_without_the_kit_to_the_limits(tmp_path):
    body = """
        numbers = {f"n{n}": n for n in range(99)} if turn.seat else {"": 1, "x" * 33: 1, "inf": float("inf"), "ok": 1}
        answer = Answer(turn_id=turn.id, move=turn.legal_moves[0], note="x" * 9999, numbers=numbers)
        replies = [message(answers=[answer])]
    """
    played = play(raw_bot(tmp_path, "raw", body), "random", **DUEL, deals=1)
    sizes = {(seat, len(note.text), len(note.numbers)) for match in played.matches for seat, _, note in match.notes}
    assert (sizes, played.faults) == ({(0, 2000, 1), (1, 2000, 16)}, [])


def test_an_entrants_notes_stop_at_its_allowance_and_its_totals_go_on(tmp_path, monkeypatch):
    monkeypatch.setattr(notes, "MAX_OWNED_BYTES", 1)
    plan = plan_of(kit_bot(tmp_path, "fox", "turn.note(moves=1)"), "random", **DUEL, deals=3)
    db, cup = stored(tmp_path, replace(plan, entrants={**plan.entrants, 1: replace(plan.entrants[1], owner="foxes")}))
    (kept,) = (record["notes"] for record in matches.records(db, cup) if "notes" in record)
    assert notes.totals(db, cup.events[0].id)[1][0].moves > 3 * len(kept)
