import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_engine.errors import ArenaError
from arena_tournaments.ratings.build import build_table
from arena_tournaments.readers import result_rows, results_csv
from arena_tournaments.readers.results import parse_results

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
HEADER = "match,bot,rank\n"


def parse(text, *columns, **flags):
    return parse_results([("r.csv", text)], columns, **flags)


def matches_in(text, *columns):
    """Each match as the rank and name of its bots."""
    (part,) = parse(text, *columns)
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


PGN = """\
% saved by a match manager
[Event "A \\"cup\\""]
[White "ann"]
[Black "ben"]
[Result "1-0"]

1. e4 {a comment, with
[White "nobody"]} e5 ; [Result "0-1"]
1-0
[Black "ann"] [White "ben"] [Result "*"] *

[White "ben"]
[Black "cat"]
[Result "1/2-1/2"]
"""


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Game ID,Player,Place\n1,ann,1\n1,ben,2\n2,ben,1\n2,cat,1", ""),
        ("game,name,points,position\n1,ann,-1,2\n1,ben,\u22122,1\n2,ben,0,1\n2,cat,0.0,2", ""),
        ("round;table;player;score\n1;1;ann;2,5\n1;1;ben;1\n1;2;ben;3\n1;2;cat;3", ""),
        ("day,home,away,home_score,away_score\n1,ann,ben,3,1\n2,ben,cat,2,2\n3,cat,ann,,", ""),
        ("Date,HomeTeam,AwayTeam,FTR\n1,ann,ben,H\n1,ben,cat,D", ""),
        ("game,Player 1,Player 2,Winner\n1,ann,ben,ANN\n2,ben,cat,Draw", ""),
        ("model_a,model_b,winner\nann,ben,model_a\nben,cat,tie (bothbad)", ""),
        ("White,Black,Result,white_rank,black_rank\nann,ben,1\u20130,9,1\nben,cat,\u00bd-\u00bd,1,2", ""),
        ("p1,p2,result\nann,ben,1\nben,cat,0.5", ""),
        ("team1,team2,score\nann,ben,10:9\nben,cat,0 - 0", ""),
        ("player1,player2,player3,score1,score2,score3\nann,ben,,5,4,\nben,cat,,1,1,", ""),
        ("us,them,for,against\nann,ben,3,1\nben,cat,2,2", "bot1=Us bot2=them score1=for score2=against"),
        ("a,b,who,rank,n\n1,1,ann,9,5\n1,1,ben,1,4\n1,2,ben,1,4\n1,2,cat,2,4", "match=a match=b bot=who score=n"),
        ('{"players": ["ann", "ben"], "ranks": [0, 1]}\n{"Players": ["ben", "cat"], "ranks": [0, 0]}', ""),
        ('[\n{"scores": {"ann": 2, "ben": 1}},\n{"scores": {"ben": 1, "cat": 1}}]', ""),
        ('{"who": ["ann", "ben"], "winner": "ann"}\n{"who": ["ben", "cat"], "winner": "draw"}', "bot=who"),
        ('{"white": "ann", "black": "ben", "winner": "white"} {"white": "ben", "black": "cat", "winner": "tie"}', ""),
        (
            '{"players": [{"name": "ann", "rank": 1}, {"name": "ben", "rank": 2}]}\n'
            '{"players": [{"name": "ben", "rank": 1}, {"name": "cat", "rank": 1}]}',
            "",
        ),
        (PGN, ""),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_win_and_a_draw_are_read_in_every_layout(text, columns):
    ((won, ann), (lost, ben)), ((level, again), (same, cat)) = matches_in(text, *columns.split())
    assert (ann, ben, again, cat) == ("ann", "ben", "ben", "cat")
    assert won < lost and level == same


def test_a_note_says_what_was_guessed_and_what_was_left_out():
    text = "home,away,home_score,away_score\nann,ben,3,1\nben,ann,,"
    assert parse(text)[0].notes == [
        'Read "home" and "away" as bot, "home_score" and "away_score" as score. '
        "The higher score wins; --lower-wins turns that round.",
        "Left out of r.csv: 1 match with no result.",
    ]
    assert parse(text, lower_wins=True)[0].results.ranks.tolist() == [[2, 1]]
    assert matches_in("loser,winner,loser_rank,winner_rank\nben,ann,1,50") == [[(1, "ann"), (2, "ben")]]


def test_each_file_has_match_ids_of_its_own():
    files = [("a.csv", HEADER + "1,ann,1\n1,ben,2"), ("b.csv", HEADER + "1,Ann,1\n1,cat,2"), ("c.pgn", PGN)]
    (part,) = parse_results(files)
    assert (part.results.names, part.results.bots.tolist()) == (["ann", "ben", "cat"], [[0, 1], [0, 2], [0, 1], [1, 2]])
    with pytest.raises(ArenaError, match=r'b\.csv, line 2: match "1" has only this row'):
        parse_results([files[0], ("b.csv", HEADER + "1,ann,1"), files[2]])


@pytest.mark.parametrize(
    ("column", "words"),
    [("bot", "ROLE=HEADER"), ("player=x", "not a role"), ("bot=who", '--column names "who", which is not one of them')],
)
def test_a_mistake_in_a_column_flag_is_named(column, words):
    with pytest.raises(ArenaError, match=words):
        parse(HEADER + "1,a,1\n1,b,2", column)


def test_names_that_differ_only_in_case_are_merged_with_a_note():
    (part,) = parse(HEADER + "1,Ada,1\n1,b,2\n2,ada,1\n2,b,2")
    assert part.notes == ['"Ada" and "ada" were read as one bot.']


@pytest.mark.parametrize("seam", [HEADER, "", "\n# the second day\n"])
def test_joined_files_that_reuse_their_ids_get_a_note(seam):
    first, second = ("".join(f"{match},{a},1\n{match},{b},2\n" for match in (1, 2, 3)) for a, b in ("ab", "cd"))
    (part,) = parse(HEADER + first + seam + second)
    (note,) = part.notes
    assert note.startswith('Match "1" has rows in separate places') and "If files were joined" in note


def test_rows_sorted_by_bot_are_the_same_matches_with_no_note():
    rows = [f"{match},{bot},{rank}\n" for match in (1, 2, 3) for rank, bot in enumerate("abcd", 1)]
    by_bot = HEADER + "".join(sorted(rows, key=lambda row: row[2]))
    assert matches_in(by_bot) == matches_in(HEADER + "".join(rows))
    assert parse(by_bot)[0].notes == []


def test_each_game_has_its_own_matches_and_ours_are_known_by_any_title():
    text = "game,match,bot,rank\nKrass Kariert,1,a,1\nDEALT,1,b,2\nChess,1,a,1\nchess,1,c,2"
    parts = parse(text)
    assert [(part.game, part.drops_ties, part.results.names) for part in parts] == [
        ("dealt", True, ["a", "b"]),
        ("Chess", False, ["a", "c"]),
    ]


def test_a_match_with_no_deal_is_a_deal_of_its_own():
    rows = [f"{match},{bot},1,{deal}" for match, deal in enumerate(["x", "x", "", ""]) for bot in "ab"]
    (part,) = parse("\n".join(["match,bot,rank,deal", *rows]))
    first, second, third, fourth = part.results.deal
    assert first == second
    assert len({first, third, fourth}) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "r.csv: the file is empty. It needs columns such as match, bot, rank."),
        ("1,a,1\n1,b,2", "r.csv: the file has no header."),
        ("title\nmatch;who;rank", 'line 2: the columns are "match", "who", "rank". Say which names the player'),
        ("Cup, day one\nplayer,place\na,1", 'line 2: the columns are "player", "place". Say which tells the matches'),
        ("match,player,time\n1,a,3", "with --column rank=HEADER or --column score=HEADER"),
        ("white;black;moves\na;b;40", "with --column winner=HEADER, or score1=HEADER and score2=HEADER"),
        ("day,player,place\n1,a,1\n1,b,2\n1,a,1", 'line 4: "a" is in match "1" twice. Say which columns tell'),
        ("p1,p2,winner\na,b,0", 'line 2: "0" does not say who won. Write "a", "b" or "draw".'),
        ("p1,p2,result\na,b,2", '"2" does not say who won'),
        ("p1,p2,winner\na,b,", 'the "winner" cell is empty'),
        ("p1,p2,score1,score2\na,b,3,", 'the "score" cell is empty'),
        ('match,bot,score\n1,a,"1,500"', 'the score "1,500" is not a plain number'),
        ('[White "a"]\n[Result "1-0"]\n\n1-0\n[Black "b"]', "line 1: this game has no Black tag"),
        ('\n[White "?"]\n[Black "b"]\n[Result "1-0"]', 'line 2: a player of this game is "?"'),
        ('{"players": ["a", "b"], "ranks": [1]}', '"ranks" must have a number for each of the 2 players'),
        ('{"players": ["a", "b"], "winner": 1}', "the winner 1 is not one of the players"),
        ('{"players": ["a", "b"], "times": [1, 2]}', 'the keys are "players", "times". Say which has the result'),
        ('{"players": ["a", "b"], "ranks": [1, 2]}\n7', "line 2: 7 is not an object"),
        ('{"players": ["a", "b"], "ranks": [1, NaN]}', 'the rank "nan" is not a place'),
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
        parse(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_ROWS", "more rows"), ("MAX_PAIRS", "more pairs"), ("MAX_SEATS", "too many rows")]
)
def test_the_large_limits_hold(monkeypatch, limit, message):
    monkeypatch.setattr(results_csv if limit == "MAX_ROWS" else result_rows, limit, 3)
    with pytest.raises(ArenaError, match=message):
        parse(HEADER + "1,a,1\n" * 4)


def test_too_many_rows_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(results_csv, "MAX_ROWS", 3)
    with pytest.raises(ArenaError, match="more rows than the limit of 3"):
        parse(HEADER + "1,a,DNF\n" * 4)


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
    (part,) = parse(HEADER + "1,a,1\n1,b,2\n2,a,1\n2,b,2\n2,c,3\n2,d,4\n")
    table = build_table(part.results, game="", players=4, options={}, drop_ties=False)
    assert (table.title, table.matches) == ("2 to 4 players", 2)


def test_a_name_in_full_width_letters_is_the_same_bot():
    assert matches_in(HEADER + "1,a1,1\n1,b,2\n2,\uff41\uff11,2\n2,b,1\n")[1] == [(2, "a1"), (1, "b")]


def test_a_json_file_that_begins_with_something_else_is_not_taken_for_csv():
    with pytest.raises(ArenaError, match=r"line 1.*not JSON"):
        parse_results([("r.jsonl", '// spring\n{"players": ["a", "b"], "ranks": [1, 2]}\n')])
