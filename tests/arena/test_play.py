import io
import re

import pytest
from rich.console import Console

from arena.workbench.drawings import draw
from arena.workbench.typed_moves import read_choice
from arena_engine.errors import ArenaError
from arena_engine.games import GAMES
from arena_engine.rng import Rng
from support import arena, refusal
from support.workbench import write_bot

ALWAYS_FIRST = "1\n" * 1000


def drawn(view):
    console = Console(file=io.StringIO(), width=76)
    console.print(draw(view, [f"Seat {seat} (greedy)" for seat in range(view.players)]))
    return console.file.getvalue()


@pytest.mark.parametrize("game", GAMES)
def test_a_person_plays_a_whole_game(game):
    output = arena("play", game, "--seat", 1, "--players", 3, "--seed", 1, input=ALWAYS_FIRST).stdout
    assert "The game is over" in output and "\x1b" not in output
    assert re.search(r"Result.*\n.*Rank.*\n(.* [123] +Seat \d \((you|greedy)\) +-?\d+ .*\n){3}", output)


@pytest.mark.parametrize(
    ("game", "players", "options"),
    [
        ("tightrope", 5, {"simultaneous": True}),
        ("null-and-void", 6, {"teams": True}),
        ("dealt", 3, {}),
        ("take-that", 2, {"expert": True}),
        ("thirteen", 5, {}),
    ],
)
def test_every_position_fits_a_narrow_terminal_and_shows_the_whole_hand(game, players, options):
    state, rng = GAMES[game].setup(players, options).new_game(1), Rng(1)
    for _ in range(60):
        view = state.view(state.seat())
        picture = drawn(view)
        assert "…" not in picture and "unseen" not in picture
        hand = [GAMES[game].card_name(card) for card in getattr(view, "hand", [])]
        assert re.findall(r"\[(\S+)\]", picture.partition("Your hand")[2]) == hand
        state.apply(state.legal_moves()[rng.below(len(state.legal_moves()))])
        if state.is_over():
            break


def test_other_seats_hidden_cards_are_not_told():
    output = arena("play", "null-and-void", "--seat", 3, "--seed", 1, input="").stdout
    before_my_turn = output.partition("╭")[0]
    assert before_my_turn.count(" places ") == 9 and not re.search(r"\b[bgpry]\d+\b", before_my_turn)
    assert "You left the game." in output


def test_commands_and_nonsense_cost_no_move():
    typed = f"help\nrules\nhint\n\n\x1b[2J\n99\n{'1' * 5000}\nquit\n1\n"
    output = arena("play", "take-that", "--seed", 1, input=typed).stdout
    assert "leave the game" in output and "House rulings" in output and "greedy would choose" in output
    assert output.count("is not one of your moves") == 3 and "\x1b" not in output
    assert "(you) lays" not in output and "You left the game." in output


def test_a_bot_of_ones_own_plays_unheard_and_its_fault_does_not_end_the_game(tmp_path):
    bot = write_bot(tmp_path, "fox", "print('my secret'); assert turn.view.round == 0, 'tired'")
    done = arena("play", "take-that", "--players", 2, "--bot", bot, "--seed", 1, input=ALWAYS_FIRST, cwd=tmp_path)
    assert "my secret" not in done.stdout + done.stderr
    assert done.stdout.index("(fox) takes") < done.stdout.index("(fox) has a fault, error: AssertionError: tired")
    assert re.search(r" 2 +Seat 1 \(fox\)", done.stdout.partition("Result")[2])


MENU = ["solo 2 at 0", "solo 12 at 1", "pair 12 at 1", "take X at 0", "take X at 1", "stop at 4"]


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("2", "solo 12 at 1"),
        (" 3) \n", "pair 12 at 1"),
        ("SOLO  2 at 0", "solo 2 at 0"),
        ("solo 2", "solo 2 at 0"),
        ("p", "pair 12 at 1"),
        ("x 1", "take X at 1"),
        ("st", "stop at 4"),
    ],
)
def test_a_move_is_read_from_its_number_or_enough_of_its_words(text, move):
    assert MENU[read_choice(text, MENU)] == move


@pytest.mark.parametrize("text", ["s", "take x", "12", "0", "7", "at", "²", "solo 3"])
def test_a_move_is_never_guessed(text):
    with pytest.raises(ArenaError):
        read_choice(text, MENU)


def test_a_seat_that_is_not_there_is_a_mistake():
    assert refusal("play", "dealt", "--seat", 4) == "There is no seat 4: the seats are 0 to 3."
