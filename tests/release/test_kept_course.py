"""A course that was stored with a release opens whole: its people, marks, finals, notes and own game."""

import json

import pytest

from support import arena
from support.kept import COURSE, RELEASES, Release, course_answers, course_facts, course_server
from support.surface import breaks, read_facts

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=RELEASES[1:], ids=lambda folder: folder.name)
def release(request, tmp_path_factory):
    return Release(request.param, tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def server(release):
    with course_server(release.folder) as server:
        server.tokens |= release.seen["course"]["tokens"]
        yield server


def changes(old, new, path=""):
    """Where `new` lacks or contradicts `old`. It may have gained keys, and a refit may differ a little."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
        return [change for key in old for change in changes(old[key], new[key], f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [change for place, each in enumerate(old) for change in changes(each, new[place], f"{path}[{place}]")]
    is_same = new == (pytest.approx(old, rel=1e-4 if abs(old) < 1e6 else 0, abs=1e-6) if type(old) is float else old)
    return [] if is_same else [f"{path}: {old!r} is now {new!r}"]


def test_it_gives_the_same_answers(release, server):
    assert changes(release.seen["course"]["answers"], course_answers(server)) == []


def test_its_keys_columns_and_metrics_remain(release, server):
    assert breaks(read_facts(release.kept / "course.txt.gz"), course_facts(server)) == []


def test_its_final_can_still_be_verified(release):
    records = release.seen["course"]["answers"]["staff: export final"]
    (release.folder / "final.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    release.arena("verify", "final.jsonl")


def test_its_game_deals_the_same_cards_to_its_bot_with_parameters(release):
    line = "run --name again --game ./duel --bot noter.py:bold=1 --bot greedy --deals 2 --seed kept --workers 0"
    arena(*line.split(), "--data", COURSE, cwd=release.folder)
    before = release.seen["course"]["answers"]["staff: export duels"]
    assert changes(before, release.records("again", "--data", COURSE)) == []


def test_only_a_new_key_is_no_change():
    assert changes({"a": [{"b": 1.0}]}, {"a": [{"b": 1.00001, "c": 2}]}) == []
    for new in ({}, {"a": []}, {"a": [{"b": 1.1}]}, {"a": [{"b": None}]}):
        assert changes({"a": [{"b": 1.0}]}, new)
