import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_engine.errors import ArenaError
from arena_tournaments.ratings.build import build_table
from arena_tournaments.readers import results_csv
from arena_tournaments.readers.results_csv import parse_results

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
HEADER = "match,bot,rank\n"


def matches_in(text):
    """Each match as the rank and name of its bots."""
    (part,) = parse_results(text, "r.csv")
    return [
        [(rank, part.results.names[bot]) for bot, rank in zip(bots, ranks, strict=True) if bot >= 0]
        for bots, ranks in zip(part.results.bots.tolist(), part.results.ranks.tolist(), strict=True)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "match,bot,rank\n1,Ada,1\n1,Bo b,2\n2,Ada,2\n2,Bo b,1\n",
        "match;bot;rank\n1;Ada;1,0\n1;Bo b;2,0\n2;Ada;2,0\n2;Bo b;1,0",
        "sep=;\nmatch;bot;rank\n1;Ada;1\n1;Bo b;2\n2;Ada;2\n2;Bo b;1\n",
        "match\tbot\trank\n1.0\tAda\t1.0\n1\tBo b\t2.0\n2\tAda\t2\n2\tBo b\t1\n",
        'The "Spring cup, by rank\n\n,,\nRANK,Note,Bot,Match,\n1,,Ada,1,\n2,"a,\nb",Bo b,1\n2,,Ada,2\n1,,Bo b,2\n',
        ' match , "bot" , rank \n\n 1 , "Ada" , 1st \n1,Bo\u00a0 b,2nd\n,,\n# later\n2,ADA,2\n2,bo B,1\n',
        "match,bot,rank\n1,Ada,0\n2,Ada,7\nmatch,bot,rank\n1,Bo b,7\n2,Bo b,0\n",
    ],
)
def test_results_read_the_same_however_they_were_saved(text):
    assert matches_in(text) == [[(1, "Ada"), (2, "Bo b")], [(2, "Ada"), (1, "Bo b")]]


def test_names_that_differ_only_in_case_are_merged_with_a_note():
    (part,) = parse_results(HEADER + "1,Ada,1\n1,b,2\n2,ada,1\n2,b,2", "r.csv")
    assert part.notes == ['"Ada" and "ada" were read as one bot.']


@pytest.mark.parametrize("seam", [HEADER, "", "\n# the second day\n"])
def test_joined_files_that_reuse_their_ids_get_a_note(seam):
    first, second = ("".join(f"{match},{a},1\n{match},{b},2\n" for match in (1, 2, 3)) for a, b in ("ab", "cd"))
    (part,) = parse_results(HEADER + first + seam + second, "r.csv")
    (note,) = part.notes
    assert note.startswith('Match "1" has rows in separate places') and "If files were joined" in note


def test_rows_sorted_by_bot_are_the_same_matches_with_no_note():
    rows = [f"{match},{bot},{rank}\n" for match in (1, 2, 3) for rank, bot in enumerate("abcd", 1)]
    by_bot = HEADER + "".join(sorted(rows, key=lambda row: row[2]))
    assert matches_in(by_bot) == matches_in(HEADER + "".join(rows))
    assert parse_results(by_bot, "r.csv")[0].notes == []


def test_each_game_has_its_own_matches_and_ours_are_known_by_any_title():
    text = "game,match,bot,rank\nKrass Kariert,1,a,1\nDEALT,1,b,2\nChess,1,a,1\nchess,1,c,2"
    parts = parse_results(text, "r.csv")
    assert [(part.game, part.drops_ties, part.results.names) for part in parts] == [
        ("dealt", True, ["a", "b"]),
        ("Chess", False, ["a", "c"]),
    ]


def test_a_match_with_no_deal_is_a_deal_of_its_own():
    rows = [f"{match},{bot},1,{deal}" for match, deal in enumerate(["x", "x", "", ""]) for bot in "ab"]
    (part,) = parse_results("\n".join(["match,bot,rank,deal", *rows]), "r.csv")
    first, second, third, fourth = part.results.deal
    assert first == second
    assert len({first, third, fourth}) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "r.csv: the file is empty. It needs the columns match, bot, rank."),
        ("1,a,1\n1,b,2", "r.csv: the file has no header."),
        ("title\nmatch;player;rank", 'line 2: the header has "match", "player", "rank" but no "bot".'),
        (
            "Cup, day one\nround,player,place\n1,a,1",
            'line 2: the header has "round", "player", "place" but no "match".',
        ),
        ("white;black;result\na;b;draw", 'line 1: the header has "white", "black", "result" but no "match".'),
        ("title\n" * 101 + HEADER + "1,a,1", "line 102: the header has 101 lines above it, and the limit is 100."),
        ("match,bot,rank,Rank", 'line 1: two columns are named "rank"'),
        (HEADER, "there are no results"),
        (HEADER + "1,a,1\n\n1,b,DNF", 'r.csv, line 4: the rank "DNF" is not a place.'),
        (HEADER + "1,a,nan", 'the rank "nan" is not a place'),
        (HEADER + "1,a,-3", 'the rank "-3" is not a place'),
        (HEADER + '1,a,"1,000"', 'the rank "1,000" is not a place'),
        (HEADER + "1,a", 'line 2: the "rank" cell is empty'),
        (HEADER + "1,a,1\n,b,2", 'line 3: the "match" cell is empty'),
        (HEADER + "1,Smith, J,1", "line 2: 4 cells stand under a header of 3"),
        (HEADER + '1,a,1\n1,"b,2\n2,a,1', "line 3: a cell opens with a quote"),
        (HEADER + "1,a,1\n1,b,2\n2,a,1", 'line 4: match "2" has only this row'),
        ("match,bot,rank,deal\n1,a,1,x\n1,b,2,y", 'line 3: match "1" is in deal "y" here, and in deal "x" above'),
        (HEADER + f"1,{'a' * 201},1", "limit of 200 characters"),
        (HEADER + "," * 100_001, "line 2: longer than the limit"),
        (HEADER + "1,a,1\n" * 501, "more rows than the limit of 500"),
        (HEADER + "".join(f"{bot // 2},{bot},1\n" for bot in range(2002)), "line 2002: the game has more bots"),
        ("game,match,bot,rank\n" + "".join(f"{game},1,a,1\n" for game in range(101)), "more games than the limit"),
    ],
    ids=lambda value: ascii(value[-20:]),
)
def test_a_doubtful_file_is_refused_with_its_line_and_cause(text, message):
    with pytest.raises(ArenaError) as caught:
        parse_results(text, "r.csv")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_ROWS", "more rows"), ("MAX_PAIRS", "more pairs"), ("MAX_SEATS", "too many rows")]
)
def test_the_large_limits_hold(monkeypatch, limit, message):
    monkeypatch.setattr(results_csv, limit, 3)
    with pytest.raises(ArenaError, match=message):
        parse_results(HEADER + "1,a,1\n" * 4, "r.csv")


def test_too_many_rows_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(results_csv, "MAX_ROWS", 3)
    with pytest.raises(ArenaError, match="more rows than the limit of 3"):
        parse_results(HEADER + "1,a,DNF\n" * 4, "r.csv")


def test_only_rows_of_results_count_towards_the_limits(monkeypatch):
    monkeypatch.setattr(results_csv, "MAX_ROWS", 2)
    text = "title\n" * 100 + HEADER + "1,a,1\n\n,,\n# a comment\n" + HEADER + '1,"b\nc",2\n'
    assert matches_in(text) == [[(1, "a"), (2, "b c")]]


@seeded
@given(
    st.lists(st.lists(st.text("aé,;\"'=#|字", min_size=1, max_size=4), min_size=2, max_size=4), min_size=1, max_size=4),
    st.permutations(["match", "bot", "rank", "extra"]),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_saves_is_read_back(matches, columns, delimiter, quoting):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writeheader()
    for match, bots in enumerate(matches):
        writer.writerows({"match": match, "bot": bot, "rank": rank} for rank, bot in enumerate(bots, 1))
    assert matches_in(text.getvalue()) == [list(enumerate(bots, 1)) for bots in matches]


@seeded
@given(st.lists(st.sampled_from([*',,;"\n 12a#\x1b', "1,a,1\n", "1,b,2\n", HEADER]), max_size=10).map("".join))
def test_any_text_gives_whole_matches_or_one_line(text):
    try:
        assert all(len(match) >= 2 for match in matches_in(HEADER + text))
    except ArenaError as error:
        assert str(error).startswith("r.csv")
        assert str(error).isprintable()


def test_matches_of_several_sizes_share_a_table_whose_title_says_so():
    (part,) = parse_results(HEADER + "1,a,1\n1,b,2\n2,a,1\n2,b,2\n2,c,3\n2,d,4\n", "r.csv")
    table = build_table(part.results, game="", players=4, options={}, drop_ties=False)
    assert (table.title, table.matches) == ("2 to 4 players", 2)
