import copy
import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_engine import ArenaError
from arena_engine.games import GAMES
from arena_engine.records import replay
from arena_tournaments.readers.records import MAX_LINE, MAX_SPREAD_FILE, read_replays
from support import arena, refusal
from support.cards import random_record, reference_games

FAULT = {"seat": 1, "turn": 2, "kind": "crash", "message": "It said \x1b[2Jgoodbye."}
RECORD = {**random_record(GAMES["take-that"].setup(2, {"rounds": 1}), 1), "bots": ["Zoë", "fox"], "faults": [FAULT]}
LINE = json.dumps(RECORD, ensure_ascii=False)
PRETTY = json.dumps(RECORD, indent=2)
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "games.jsonl"


def read(file, content):
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_replays(file))


@pytest.mark.parametrize("engine", ["as built", "interpreted"])
def test_the_reference_games_replay_turn_for_turn(engine, file):
    cases = [case for game in GAMES for case in reference_games(game)]
    file.write_text("".join(json.dumps(case["record"]) + "\n" for case in cases))
    lines = arena("replay", file, "--json", env={"ARENA_ENGINE": engine} if engine == "interpreted" else {}).stdout
    assert len(cases) == 130
    for case, line in zip(cases, lines.splitlines(), strict=True):
        found = json.loads(line)
        for turn in found["turns"]:
            turn["legal"].sort()
        assert found == case["expected"], case["covers"]


def test_a_game_is_shown_move_by_move_with_its_faults(file):
    file.write_text(LINE, encoding="utf-8")
    lines = arena("replay", file).stdout.splitlines()
    assert lines[:4] == ["Record 1: take-that, 2 players, rounds=1", 'Seat 0 is "Zoë".', 'Seat 1 is "fox".', "Round 1"]
    assert lines[4] == f"      Seat 0 holds {' '.join(sorted(RECORD['shuffles'][0][:9]))}."
    assert lines[6] == f"   0  Seat 0 lays {RECORD['moves'][0].split()[1]}."
    assert lines[8] == r'      Seat 1 has a fault of kind "crash": "It said \x1b[2Jgoodbye."'
    assert lines[-2] == "Ranks: 1 for Seat 0, 2 for Seat 1."


def test_a_bad_record_is_one_line_that_names_the_record_and_the_place(file):
    file.write_text(f"{LINE}\n\n{json.dumps({**RECORD, 'moves': ['take']})}\n", encoding="utf-8")
    assert refusal("replay", file).startswith(f'{file}, line 3, record 2: moves[0]: "take" is not legal for seat 0.')


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{LINE}\r\n\r\n  {LINE}  \r\n",
        f"{LINE}\r{LINE}".encode("cp1252"),
        f"{LINE}\r\n{LINE}\r\n".encode("utf-16"),
        f"{LINE}\n{LINE}\n".encode("utf-16-be"),
        f"\n{PRETTY}\n{PRETTY}",
        f"{LINE}\n{PRETTY}",
        json.dumps([RECORD, RECORD], indent=1),
        f"[{LINE},\n{LINE}]".replace('"players": 2', '"players": 2.0'),
        f"{LINE}\n" + LINE.replace('"lay ', '" LAY  ').replace('"moves"', '"Moves "').replace("take-that", "Take That"),
    ],
    ids=["mark and blanks", "cp1252", "utf-16", "bare utf-16", "indented", "mixed", "list", "list by line", "case"],
)
def test_files_read_the_same_however_they_were_saved(content, file):
    assert read(file, content) == [replay(RECORD)] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "there are no records"),
        (f"{LINE}\n{LINE[:31]}", r"line 2, column \d+: this is not JSON"),
        (f"{LINE[:-1]}\n{LINE}", "line 2, column 1, in the record that starts on line 1: this is not JSON"),
        (PRETTY.replace('"game"', "game"), "line 3, column 3"),
        ('{"game": "dealt", "game": "dealt"}', 'the key "game" appears twice'),
        ("[" * 17 + "]" * 17, "nested deeper than the limit of 16"),
        ("[" * 100_000, "nested deeper than the limit of 16"),
        ("9" * 5000, "thousands of digits"),
        (" " * (MAX_LINE + 1), "line 1: longer than the limit of 4 MiB"),
        ("{\n" + (" " * 2**20 + "\n") * (MAX_SPREAD_FILE // 2**20), "over the limit of 16 MiB"),
        (gzip.compress(LINE.encode()), "gzip"),
        (LINE.encode("utf-16")[:-1], "not text"),
    ],
    ids=range(12),
)
def test_a_file_that_is_not_records_is_refused_with_the_cause(content, message, file):
    with pytest.raises(ArenaError, match=message):
        read(file, content)


def test_a_missing_file_is_refused(tmp_path):
    assert "No such file" in refusal("replay", tmp_path / "none.jsonl")


def test_records_are_given_before_the_rest_of_the_file_is_read(file):
    file.write_text(f"{LINE}\n{' ' * (MAX_LINE + 1)}", encoding="utf-8")
    assert next(read_replays(file)) == replay(RECORD)


def assert_read_or_refused_in_one_line(file, content):
    try:
        assert all(game.setup.game.id in GAMES for game in read(file, content))
    except ArenaError as error:
        assert str(error).startswith(str(file))
        assert str(error).isprintable()
        assert len(str(error)) < 1500


@SEEDED
@given(st.integers(0, len(LINE)), st.integers(0, 20), st.binary(max_size=6))
def test_damaged_bytes_are_read_or_refused(file, start, lost, noise):
    content = LINE.encode()
    assert_read_or_refused_in_one_line(file, content[:start] + noise + content[start + lost :])


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["seat", "rounds", "x"]), inner),
    max_leaves=5,
)
PLACES = [[key] for key in [*RECORD, "scores", "ranks"]]
PLACES += [["options", "rounds"], ["shuffles", 0], ["shuffles", 0, 3], ["moves", 7], ["bots", 0], ["faults", 0]]
PLACES += [["faults", 0, key] for key in FAULT]


@SEEDED
@given(st.sampled_from(PLACES), JSON)
def test_any_value_in_any_place_is_read_or_refused(file, place, value):
    holder = record = copy.deepcopy(RECORD)
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = value
    assert_read_or_refused_in_one_line(file, json.dumps(record))
