"""`import arena`, and the manual's notebook."""

import json
import os
import threading

import nbclient
import nbformat
import pandas as pd
import pytest

import arena
from arena_engine import ArenaError
from support import ROOT
from support import arena as command

DUEL = {"games": ["take-that"], "players": 2, "deals": 2, "seed": 1, "workers": 0}


@pytest.mark.slow
def test_the_notebook_goes_from_a_function_to_a_tuned_bot_and_a_plot(tmp_path):
    notebook = nbformat.read(ROOT / "docs/tuning.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=240)
    shown = [output.data for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output]
    assert "<td>fox</td>" in shown[0]["text/html"]
    assert sum("image/png" in data for data in shown) == 1
    assert shown[-1]["text/plain"].startswith("better: fox:edge=")


def test_functions_play_in_processes_of_their_own_and_results_are_rows(tmp_path):
    def picking(place):
        return lambda turn: turn.note(pid=os.getpid(), place=turn.params.get("place", place)) or turn.legal[place]

    first = picking(0)
    cup = arena.run(bots=[first, picking(-1), (first, {"place": 7})], data=tmp_path, name="cup", **DUEL)
    assert {row["bot"]: row["mean"] for row in cup.totals() if row["name"] == "place"} == {
        "lambda": 0,
        "lambda-2": -1,
        "lambda:place=7": 7,
    }
    pids = {note["numbers"]["pid"] for record in cup.records() for note in record["notes"]}
    assert len(pids) == 6 and os.getpid() not in pids

    (table,) = json.loads(command("ratings", "--json", "--data", tmp_path).stdout)["tables"]
    ratings = pd.DataFrame(arena.open(data=tmp_path).ratings())
    assert ratings[["bot", "elo", "error"]].to_numpy().tolist() == [
        [row["bot"], row["elo"], row["error"]] for row in table["rows"]
    ]
    assert len(pd.DataFrame(cup.seats())) == 2 * table["matches"] == 24
    assert {row["rank"] for row in cup.seats(bot="lambda-2", result="lost")} == {2}


def test_a_bots_words_stay_text_in_a_notebook(tmp_path):
    def fox(turn):
        raise KeyError("<script>")

    cup = arena.run(bots=[(fox, {"say": "<b>"}), "random"], data=tmp_path, **DUEL)
    for html in (cup._repr_html_(), cup.ratings()._repr_html_()):
        assert "fox:say=&lt;b&gt;" in html and "&lt;script&gt;" in html and "<script>" not in html
    assert "fox:say=<b> had 4 faults" in repr(cup)


def test_a_game_in_a_file_has_rows_too(tmp_path):
    game = ROOT / "tests/support/plain_game.py"
    cup = arena.run(bots=[lambda turn: "stop", "random"], **DUEL | {"games": [game]}, data=tmp_path)
    assert [row["seat"] for row in cup.seats()] == [0, 1] * 4


def holding(lock):
    return lambda turn: lock


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"bots": "greedy"}, "bots is a list"),
        ({"bots": [3, "greedy"]}, "3 is not a bot"),
        ({"bots": [lambda: 0, "greedy"]}, "take one argument"),
        ({"bots": [holding(threading.Lock()), "greedy"]}, "cannot be copied .*lock"),
        ({"bots": ["greedy", "random"], "deal": 3}, 'Did you mean "deals"'),
        ({"bots": ["greedy", "random"], "game": "delt"}, 'Did you mean "dealt"'),
    ],
)
def test_a_mistake_is_named_before_anything_is_stored(tmp_path, settings, words):
    with pytest.raises(ArenaError, match=words):
        arena.run(data=tmp_path, **settings)
    assert list(tmp_path.iterdir()) == []
