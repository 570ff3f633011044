import csv
import json

import pytest

from arena.cli.rating_tables import print_tables
from arena.terminal import out
from arena_tournaments.model.results import BotDetails
from support import arena, refusal
from support.ratings import rate, results_of


@pytest.fixture
def results(tmp_path):
    """Ada beats Zoë ten times to one in each of two games, and they tie nine times."""
    ranks = [(1, 2)] * 10 + [(2, 1)] + [(1, 1)] * 9
    rows = [
        f"{game};{match};{bot};{rank}"
        for game in ("dealt", "chess")
        for match, pair in enumerate(ranks)
        for bot, rank in zip(("=Ada", "Zoë"), pair, strict=True)
    ]
    (tmp_path / "results.csv").write_text("\r\n".join(["Game;Match;Bot;Rank", *rows]), encoding="cp1252")
    return tmp_path / "results.csv"


@pytest.fixture
def shown(capsys, monkeypatch):
    def show(*tables):
        monkeypatch.setattr(out, "_width", 80)
        print_tables(tables)
        return capsys.readouterr().out

    return show


def test_ties_are_dropped_in_dealt_and_halved_elsewhere(results):
    report = json.loads(arena("rate", results, "--prior", "1e6", "--json").stdout)
    dealt, chess = ({row["bot"]: row["elo"] for row in table["rows"]} for table in report["tables"])
    assert dealt == {"=Ada": 1700, "Zoë": 1300}
    assert 10 ** ((chess["=Ada"] - chess["Zoë"]) / 400) == pytest.approx(14.5 / 5.5, abs=0.001)
    assert [line["bot"] for line in report["overall"]] == ["=Ada", "Zoë"]


def test_the_ties_flag_holds_for_every_game(results):
    rows = csv.DictReader(arena("rate", results, "--prior", "1e6", "--ties", "drop", "--csv").stdout.splitlines())
    assert [(row["bot"], row["elo"]) for row in rows] == [("'=Ada", "1700.0"), ("Zoë", "1300.0")] * 2


def test_a_terminal_without_unicode_still_gets_its_table(results):
    text = arena("rate", results, "--method", "classic", env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "Zo?" in text
    assert "Classic Elo depends on the order" in text


def test_a_mistake_is_one_line(results):
    assert refusal("rate", "gone.csv") == "gone.csv: there is no such file."
    assert "not both" in refusal("rate", results, "--json", "--csv")


def test_a_full_table_fits_80_columns_with_whole_names(shown):
    names = ["margarethe/the-patient-tightrope-walker", "greedy", "random", "search"]
    matches = [" ".join(f"{name}:{(seat + turn % 3) % 4 + 1}" for seat, name in enumerate(names)) for turn in range(30)]
    faulty = BotDetails(names[0], 12, False, 0.0123, {"timeout": 1, "error": 2}, "Traceback " * 99 + "KeyError: 7")
    results = results_of(*matches, scores=[[-10, 2, 3, 4]] * 30)
    text = shown(*(rate(results, game=game, details={names[0]: faulty}) for game in ("null-and-void", "take-that")))
    assert max(map(len, text.splitlines())) <= 80
    assert text.count(f"{names[0]} v12  ") == 5
    assert f"{names[0]} v12: 4 error, 2 timeout" in text
    assert "KeyError: 7" in " ".join(text.split())
    assert "Overall" in text


def test_a_small_table_shows_error_bars_and_head_to_head(shown):
    lines = shown(rate(results_of(*["ada:1 bob:2"] * 75, *["ada:2 bob:1"] * 25))).splitlines()
    assert lines[0] == "duel, 2 players  100 matches on 100 deals"
    assert lines[1].split() == ["#", "Bot", "Elo", "95%", "Matches", "Wins"]
    assert lines[3].split()[:4] == ["1", "ada", "1595", "±40"]
    assert lines[3].index("─●─") > lines[4].index("─●─")
    assert [line.split() for line in lines[-2:]] == [["ada", "-", "75%"], ["bob", "25%", "-"]]


def test_groups_are_shown_apart_and_provisional_ratings_marked(shown):
    lines = shown(rate(results_of("a:1 b:1", "c:1 d:1"))).splitlines()
    assert (lines[3], lines[6]) == ("Group 0", "Group 1")
    assert "1500?" in lines[4]
    assert "Too close to call: a and b; c and d." in lines


def test_names_and_faults_are_shown_as_text_and_nothing_else(shown):
    details = {"a": BotDetails("[red]a\x1b[2J", faults={"error": 1}, first_fault="[/]\x1b]0;title\x07")}
    text = shown(rate(results_of("a:1 b:2"), details=details))
    assert "[red]a" in text
    assert "[/]" in text
    assert text.replace("\n", "").isprintable()


def test_csv_keeps_every_name_whatever_the_locale(results):
    assert "Zoë" in arena("rate", results, "--csv", env={"PYTHONIOENCODING": "ascii"}).stdout
