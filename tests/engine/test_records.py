import pytest

from arena_engine import ArenaError
from arena_engine.games import GAMES
from arena_engine.records import ranks_after_faults, replay
from support.cards import random_record

RECORD = random_record(GAMES["take-that"].setup(3), seed=1)
FIRST, SECOND = RECORD["shuffles"]
MOVES = RECORD["moves"]


@pytest.mark.parametrize(
    ("ranks", "sides", "offenders", "expected"),
    [
        ([1, 2, 3, 4], [0, 1, 2, 3], [], [1, 2, 3, 4]),
        ([1, 2, 2, 4], [0, 1, 2, 3], [0], [4, 1, 1, 3]),
        ([1, 2, 3, 4], [0, 1, 2, 3], [0, 2, 2], [3, 1, 3, 2]),
        ([1, 3, 1, 3], [0, 1, 0, 1], [2], [3, 1, 3, 1]),
        ([1, 3, 1, 3], [0, 1, 0, 1], [0, 1], [1, 1, 1, 1]),
    ],
)
def test_offending_sides_share_the_last_rank(ranks, sides, offenders, expected):
    assert ranks_after_faults(ranks, sides, offenders) == expected


def test_a_fault_changes_the_ranks_but_not_the_scores():
    clean = replay(RECORD)
    winner = clean.ranks.index(1)
    faulted = replay({**RECORD, "faults": [{"seat": winner, "turn": 4, "kind": "crash", "message": "It exited."}]})
    assert (faulted.scores, faulted.ranks[winner]) == (clean.scores, 3)


def test_an_unfinished_game_has_no_result():
    game = replay({**RECORD, "shuffles": [FIRST], "moves": MOVES[:5]})
    assert (game.finished, game.scores, game.ranks, len(list(game.positions()))) == (False, None, None, 6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "has format 2, and this release reads format 1"),
        ({"move": []}, 'unknown key "move". Did you mean "moves"?'),
        ({"Moves": []}, 'the key "moves" twice'),
        ({"moves": None}, 'has no "moves"'),
        ({"moves": ["take"]}, 'moves[0]: "take" is not legal for seat 0. The choices are lay '),
        ({"moves": ["pass"]}, 'moves[0]: "pass" is not a move. Moves are written like take, lay 12, twist 12.'),
        ({"moves": [*MOVES, "take"]}, f'moves[{len(MOVES)}]: "take" is not legal: the game is over'),
        ({"moves": MOVES[:5]}, "shuffles[1] is left over"),
        ({"shuffles": [FIRST]}, "shuffles[1] is missing"),
        ({"shuffles": []}, "shuffles[0] is missing"),
        ({"shuffles": [[*FIRST[1:], "20"]]}, 'shuffles[0][78]: "20" is not a card'),
        (
            {"shuffles": [FIRST, [*SECOND[1:], SECOND[1]]]},
            f'shuffles[1] has the wrong cards: it lacks "{SECOND[0]}" and it should not have "{SECOND[1]}"',
        ),
        ({"scores": [0, 0, 0]}, "says scores [0, 0, 0], but the game gives"),
        ({"ranks": [1, 1, 1]}, "says ranks [1, 1, 1], but the game gives"),
        ({"bots": ["one"]}, "each of the 3 seats, not 1"),
        ({"faults": [{"seat": 3}]}, "faults[0].seat must be from 0 to 2, not 3"),
        ({"faults": [{"seat": 0, "knd": "crash"}]}, 'faults[0] has an unknown key "knd". Did you mean "kind"?'),
    ],
)
def test_a_broken_record_is_refused_with_the_place(change, message):
    with pytest.raises(ArenaError) as refusal:
        replay({**RECORD, **change})
    assert message in str(refusal.value)
