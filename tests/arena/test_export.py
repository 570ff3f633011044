"""`arena export` as a row for each seat, its filters, and `arena rate` on what it prints."""

import csv
import json

import pytest

from support import arena, refusal
from support.referee import kit_bot


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    """A game of partners, with a bot whose name a spreadsheet would take for a formula."""
    folder = tmp_path_factory.mktemp("cup")
    bot = kit_bot(folder, "=fox", "turn.note(moves=1)\nassert turn.seed % 40")
    flags = ("--game", "null-and-void", "--option", "teams=true", "--bot", bot, "--bot", "greedy", "--bot", "random")
    arena("run", *flags, "--name", "cup", "--deals", 12, "--seed", 1, "--workers", 0, cwd=folder)
    return folder


def export(cup, *flags):
    return arena("export", "cup", *flags, cwd=cup).stdout


def test_a_filter_picks_records_or_rows_of_seats(cup):
    records = [json.loads(line) for line in export(cup).splitlines()]
    lost = [
        (record, seat)
        for record in records
        for seat, rank in enumerate(record["ranks"])
        if record["bots"][seat] == "=fox" and rank > 1
    ]
    flags = ("--bot", "=fox", "--result", "lost")
    rows = list(csv.DictReader(export(cup, "--csv", *flags).splitlines()))
    assert [(row["match"].lstrip("'"), int(row["seat"]), int(row["score"])) for row in rows] == [
        (record["match"], seat, record["scores"][seat]) for record, seat in lost
    ]
    assert {(row["bot"], row["won"], row["lost"], row["fault"]) for row in rows} == {
        ("'=fox", "false", "true", kind) for kind in ("", "error")
    }
    record, seat = lost[0]
    assert json.loads(rows[0]["numbers"]) == {"moves": sum(note["seat"] == seat for note in record["notes"])}
    matches = [json.loads(line)["match"] for line in export(cup, *flags).splitlines()]
    assert matches == list(dict.fromkeys(record["match"] for record, _ in lost))
    assert 'Did you mean "greedy"' in refusal("export", "cup", "--csv", "--bot", "gready", cwd=cup)


@pytest.mark.parametrize("flags", [(), ("--csv",)])
def test_an_export_is_rated_as_its_tournament_was(cup, flags):
    (cup / "saved").write_text(export(cup, *flags))
    stored, rated = (
        [(row["bot"], row["elo"], row["error"]) for row in json.loads(done.stdout)["tables"][0]["rows"]]
        for done in (arena("ratings", "--json", cwd=cup), arena("rate", "saved", "--json", cwd=cup))
    )
    assert rated == stored
