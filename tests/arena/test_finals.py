"""Limits, races, knockouts, extensions and pooled tables, by the commands and with real games."""

import json
import signal
import subprocess
from collections import Counter
from datetime import datetime, timedelta

import pytest

from arena_engine.errors import ArenaError
from arena_tournaments.model.text import parse_end
from arena_tournaments.store import matches, tournaments
from arena_tournaments.store.database import Database
from support import ARENA, arena, eventually, refusal
from support.referee import kit_bot, plan_of

pytestmark = pytest.mark.slow

HERE = ("--workers", 0)
SEEDED = ("--seed", 1, *HERE)


def bots(*specs):
    return [word for spec in specs for word in ("--bot", spec)]


def blunderers(count):
    return bots(*(f"greedy:blunders={n / count:.2f}" for n in range(count)))


def run(folder, *flags, command="run"):
    return json.loads(arena(command, *flags, "--json", cwd=folder).stdout)


def records(folder, name):
    db = Database(folder / "arena-data")
    return list(matches.records(db, tournaments.find(db, name)))


def played(folder, name):
    try:
        return tournaments.find(Database(folder / "arena-data"), name).matches_played
    except ArenaError:
        return 0


def kill_after(folder, name, count, *flags):
    with subprocess.Popen([*ARENA, "run", "--name", name, *map(str, flags)], cwd=folder) as process:
        eventually(lambda: played(folder, name) >= count, 120)
        process.send_signal(signal.SIGKILL)


def test_a_weak_bot_does_not_hide_the_gap_between_two_others_in_dealt(tmp_path):
    flags = ("--game", "dealt", *bots("greedy", "greedy:blunders=0.2", "random"), "--deals", 40, *SEEDED)
    (table,) = run(tmp_path, *flags)["tables"]
    best, second, _ = table["rows"]
    assert (best["bot"], second["bot"], best["clear_of_next"]) == ("greedy", "greedy:blunders=0.2", True)
    assert best["error"] < 100


def test_a_table_says_that_it_is_partial_and_who_has_not_played(tmp_path):
    kill_after(tmp_path, "cup", 4, "--game", "thirteen", *blunderers(5), "--deals", 100_000, *SEEDED)
    (table,) = run(tmp_path, "cup", command="ratings")["tables"]
    assert table["partial"] and "of 2,000,000 matches" in table["notes"][0]
    (table,) = run(tmp_path, "--game", "thirteen", *blunderers(9), "--matches", 9, *SEEDED)["tables"]
    assert (table["matches"], len(table["rows"]), len(table["unplayed"])) == (8, 8, 1)
    assert table["notes"][0] == f"These have not played it: {table['unplayed'][0]}."


def test_a_budget_ends_a_run_on_whole_deals_and_an_extension_evens_it_out(tmp_path):
    flags = ("--name", "cup", "--game", "thirteen", "--game", "take-that", *blunderers(5), "--budget", "4s", *SEEDED)
    tables = run(tmp_path, *flags)["tables"]
    counts = [row["matches"] for table in tables for row in table["rows"]]
    assert len(counts) == 10 and max(counts) <= 1.5 * min(counts)
    (listed,) = run(tmp_path, "list", command="tournaments")["tournaments"]
    assert (listed["state"], listed["matches_planned"]) == ("finished", listed["matches_played"])
    assert all(table["matches"] == 4 * table["deals"] and not table["partial"] for table in tables)
    tables = run(tmp_path, "cup", *HERE, command="extend")["tables"]
    assert len({row["matches"] for table in tables for row in table["rows"]}) == 1


@pytest.mark.parametrize("schedule", [("race", "--matches", 800, "--top", 5), ("knockout", "--deals", 12)])
@pytest.mark.parametrize("workers", [0, pytest.param(2, marks=pytest.mark.release)])
def test_the_games_are_the_same_across_a_kill_and_on_other_workers(tmp_path, schedule, workers):
    flags = ("--game", "take-that", "--game", "dealt", *blunderers(10), "--seed", 5, "--schedule", *schedule)
    whole = run(tmp_path, "--name", "whole", *flags, *HERE)
    kill_after(tmp_path, "cut", 100, *flags, *HERE)
    assert played(tmp_path, "cut") < played(tmp_path, "whole")
    resumed = run(tmp_path, "cut", "--workers", workers, command="resume")
    assert records(tmp_path, "cut") == records(tmp_path, "whole")
    assert resumed.get("bracket") == whole.get("bracket")
    if schedule[0] == "race":
        assert [row["sure"] is not None for row in whole["tables"][0]["rows"]] == [True] * 5 + [False] * 5
        assert 0 < whole["overall"][0]["sure"] <= 1
    else:
        assert whole["bracket"][-1]["heats"][0]["bots"][0]["bot"] in ("greedy:blunders=0.00", "greedy:blunders=0.10")


def test_an_extension_plays_only_what_is_missing_and_tournaments_pool(tmp_path):
    flags = ("--game", "take-that", "--players", 3, *blunderers(4), "--deals", 2, *HERE)
    run(tmp_path, "--name", "cup", "--seed", 1, *flags)
    before = records(tmp_path, "cup")
    (table,) = run(tmp_path, "cup", "--deals", 3, "--bot", kit_bot(tmp_path, "fox"), *HERE, command="extend")["tables"]
    after = records(tmp_path, "cup")
    assert after[: len(before)] == before
    assert set(Counter(frozenset(record["bots"]) for record in after).values()) == {9}
    assert len({str(record["shuffles"]) for record in after}) == table["deals"] == 30
    assert "have had 3 already" in refusal("extend", "cup", "--deals", 2, cwd=tmp_path)

    run(tmp_path, "--name", "again", "--seed", 1, *flags)
    (pooled,) = run(tmp_path, "cup", "again", "--anchor", "greedy:blunders=0.50=1000", command="ratings")["tables"]
    assert (pooled["matches"], pooled["deals"]) == (90 + 24, 30)
    assert [(row["elo"], row["error"]) for row in pooled["rows"] if row["bot"].endswith("0.50")] == [(1000, 0)]
    (without,) = run(tmp_path, "cup", "--exclude", "fox", command="ratings")["tables"]
    assert (without["matches"], len(without["rows"])) == (36, 4)

    seeded = run(tmp_path, *flags, "--schedule", "knockout", "--seeded-by", "cup", "--exclude", "greedy:blunders=0.75")
    order = [row["bot"] for row in table["rows"] if row["bot"] not in ("fox", "greedy:blunders=0.75")]
    assert {bot["bot"]: bot["seed"] - 1 for bot in seeded["bracket"][0]["heats"][0]["bots"]} == {
        bot: place for place, bot in enumerate(order)
    }


def test_a_plan_stores_nothing_and_gives_the_matches_the_times_and_the_errors(tmp_path):
    flags = ("--game", "thirteen", *bots("greedy", "greedy", "greedy", "greedy"), "--deals", 200, *SEEDED)
    plan = run(tmp_path, *flags, "--plan")
    assert list(tmp_path.iterdir()) == []
    assert plan["matches"] == 800
    assert 0 < plan["seconds"] < plan["seconds_at_most"]
    (table,) = run(tmp_path, *flags)["tables"]
    # Equal bots hold every hand in turn, so much of their luck cancels, which the estimate does not count on.
    assert all(row["error"] < 1.2 * plan["games"][0]["error"] < 25 for row in table["rows"])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"schedule": "rase"}, 'Did you mean "race"'),
        ({"top": 2}, "Add --schedule race"),
        ({"seeded_by": "cup"}, "Add --schedule knockout"),
        ({"schedule": "race", "challenger": "greedy"}, "is for a round robin"),
        ({"until": "dawn"}, "not a time of day"),
        ({"until": "2020-01-01 07:00"}, "has passed"),
        ({"budget": "0"}, "at least 1ms"),
        ({"exclude": "gready"}, 'Did you mean "greedy"'),
        ({"apart": "greedy"}, "must name two"),
        ({"apart": "greedy,random"}, "Too few bots may sit together"),
    ],
)
def test_a_mistake_is_named_before_anything_is_stored(flags, words):
    with pytest.raises(ArenaError, match=words):
        plan_of("greedy", "random", **flags)


@pytest.mark.parametrize("hours", [1, 23])
def test_a_time_of_day_is_the_next_time_that_the_clock_shows_it(hours):
    then = (datetime.now() + timedelta(hours=hours)).replace(second=0, microsecond=0)
    assert (
        parse_end(f"{then.hour}:{then:%M}") == parse_end(then.time()) == parse_end(f"{then:%F %R}") == then.timestamp()
    )
