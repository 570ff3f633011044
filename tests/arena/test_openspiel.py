"""OpenSpiel's games, checked against OpenSpiel itself and against values that are known."""

import json
import math
import statistics
from collections import defaultdict

import pytest

from arena_engine import ArenaError, load_game
from arena_engine.general.spiel_game import playable_names
from arena_engine.records import replay
from support import FULL, arena, refusal

pyspiel = pytest.importorskip("pyspiel")

READER = """
from arena_bots import run

def choose(turn):
    assert turn.view.fields() and turn.rules
    return turn.rng.choice(turn.legal).text

run(choose)
"""
# One of each kind: hidden cards, moves at the same time, partners, dice, a board, and chance drawn inside the game.
KINDS = ("leduc_poker", "goofspiel", "euchre", "backgammon", "breakthrough", "negotiation")
# The chance of a bet, by the seat's card and the bets so far: Kuhn's equilibrium in which seat 0 never bets first.
EQUILIBRIUM = """
from arena_bots import run

BETS = {"0pb": 0, "1pb": 1 / 3, "2pb": 1, "0p": 1 / 3, "1p": 0, "2p": 1, "0b": 0, "1b": 1 / 3, "2b": 1}
run(lambda turn: "Bet" if turn.rng.random() < BETS.get(turn.view["information_state"], 0) else "Pass")
"""
PERFECT = """
from functools import cache
from arena_bots import run

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

@cache
def worth(board, cell):
    mark = "x" if board.count(".") % 2 else "o"
    board = board[:cell] + mark + board[cell + 1:]
    if any(all(board[place] == mark for place in line) for line in LINES):
        return 1
    return -max((worth(board, reply) for reply in range(9) if board[reply] == "."), default=0)

def choose(turn):
    board = turn.view["observation_string"].replace("\\n", "")
    return max(turn.legal, key=lambda cell: (worth(board, int(cell)), turn.rng.random()))

run(choose)
"""


def tournament(folder, games, bots, *flags):
    """Its tables and its records. A bot is a house bot's name, or a name and a source."""
    words = [word for game in games for word in ("--game", f"openspiel:{game}")]
    for bot in bots:
        if not isinstance(bot, str):
            (folder / f"{bot[0]}.py").write_text(bot[1])
        words += ["--bot", bot if isinstance(bot, str) else f"{bot[0]}.py"]
    done = arena(
        "run", *words, "--workers", 0, "--seed", 1, "--json", "--name", "cup", *flags, cwd=folder, timeout=1500
    )
    exported = arena("export", "cup", cwd=folder).stdout
    return json.loads(done.stdout)["tables"], [*map(json.loads, exported.splitlines())]


def returns_by_openspiel(record):
    game = pyspiel.load_game(record["spiel_game"])
    state, history = game.new_initial_state(), record["history"]
    while (made := len(state.history())) < len(history):
        if state.is_simultaneous_node():
            state.apply_actions(history[made : made + game.num_players()])
        else:
            assert history[made] in state.legal_actions()
            state.apply_action(history[made])
    assert state.is_terminal()
    return state.returns()


def test_every_default_game_loads_or_is_refused_in_one_line():
    loaded, refused = [], {}
    for name in (kind.short_name for kind in pyspiel.registered_games() if kind.default_loadable):
        try:
            loaded.append(load_game(f"openspiel:{name}").setup().game.id)
        except ArenaError as error:
            refused[name] = str(error)
    assert len(loaded) >= 85
    assert sorted(loaded) == playable_names()
    assert all(line.startswith(f"openspiel:{name} cannot be rated: ") for name, line in refused.items())
    assert not any("\n" in line for line in refused.values())
    assert "one player" in refused["catch"]
    assert "cooperative" in refused["hanabi"]


@pytest.mark.timeout(1800)
def test_games_play_a_tournament_over_grpc_and_openspiel_replays_the_records(tmp_path):
    games = [id.removeprefix("openspiel:") for id in playable_names()] if FULL else KINDS
    tables, records = tournament(tmp_path, games, [("reader", READER), "random"], "--deals", 1)
    assert [table["game"] for table in tables] == [f"openspiel:{game}" for game in games]
    assert {record["game"] for record in records} == {table["game"] for table in tables}
    for record in records:
        assert record["faults"] == [] and "reader" in record["bots"]
        assert returns_by_openspiel(record) == record["scores"] == replay(record).scores, record["game"]
    sides = {record["game"]: record.get("sides") for record in records}
    assert (sides["openspiel:euchre"], sides["openspiel:goofspiel"]) == ([0, 1, 0, 1], None)


def test_equilibrium_bots_give_the_first_seat_of_kuhn_poker_its_known_value(tmp_path):
    bots = [("one", EQUILIBRIUM), ("other", EQUILIBRIUM)]
    _, records = tournament(tmp_path, ["kuhn_poker"], bots, "--deals", 40_000 if FULL else 8000)
    deals = defaultdict(list)
    for record in records:
        deals[record["deal"]].append(record)
    assert all(first["history"][:2] == second["history"][:2] for first, second in deals.values()), "the same cards"
    means = [statistics.mean(record["scores"][0] for record in deal) for deal in deals.values()]
    error = 1.96 * statistics.stdev(means) / math.sqrt(len(means))
    print(f"{statistics.mean(means):.4f} ± {error:.4f}")
    assert abs(statistics.mean(means) + 1 / 18) < error < 1 / 36


def test_perfect_tic_tac_toe_always_draws(tmp_path):
    bots = [("one", PERFECT), ("other", PERFECT), "search:sims=20000", "random"]
    _, records = tournament(tmp_path, ["tic_tac_toe"], bots, "--deals", 25 if FULL else 4)
    perfect = [record for record in records if "random" not in record["bots"]]
    assert len({tuple(record["history"]) for record in perfect}) > 10
    assert all(record["scores"] == [0, 0] and record["ranks"] == [1, 1] for record in perfect)
    by_random = [record["scores"][record["bots"].index("random")] for record in records if record not in perfect]
    assert min(by_random) == -1 and max(by_random) <= 0


def test_two_copies_rate_level_in_connect_four_although_the_first_seat_wins_more(tmp_path):
    (table,), records = tournament(tmp_path, ["connect_four"], ["random", "random"], "--deals", 1500)
    first_seat = [record["scores"][0] for record in records]
    assert statistics.mean(first_seat) > 3 * statistics.stdev(first_seat) / math.sqrt(len(records))
    one, other = table["rows"]
    assert abs(one["elo"] - other["elo"]) < one["error"] + other["error"] < 20


def test_a_seat_sees_neither_the_others_card_nor_a_move_made_at_the_same_time():
    views = defaultdict(set)
    for seed in range(60):
        state = load_game("openspiel:kuhn_poker").setup().new_game(seed)
        views[state.transcript()["history"][0]].add((repr(view := state.view(0)), view.drawing, *view.observation))
    assert [len(seen) for seen in views.values()] == [1, 1, 1]

    start, seen = load_game("openspiel:goofspiel").setup().new_game(1), set()
    for move in start.legal_moves():
        (state := start.clone()).apply(move)
        seen.add((state.seat(), repr(view := state.view(1)), view.drawing, *view.observation))
        assert start.narrate(move, 1) == ["Seat 0 moves."]
    assert len(seen) == 1


def test_a_game_that_cannot_hide_its_chance_says_so():
    assert "cannot hide its chance" in arena("games", "openspiel:negotiation").stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--game openspiel:kuhn_pokr", 'Did you mean "kuhn_poker"?'),
        ("--game openspiel:hanabi", "it is cooperative"),
        ("--game openspiel:goofspiel --option points_order=sideways", "OpenSpiel refuses goofspiel"),
        ("--game openspiel:hearts --bot greedy", "brings no greedy bot"),
    ],
)
def test_a_mistake_is_one_line(flags, cause, tmp_path):
    assert cause in refusal("run", *flags.split(), "--bot", "random", "--bot", "random", cwd=tmp_path)
