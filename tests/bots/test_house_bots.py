import os
import subprocess
import sys

import numpy as np
import pytest

from arena_bots import Turn
from arena_bots.house import house_bot, search
from arena_engine import COMPILED, ArenaError, IllegalMove, load_game, new_game
from arena_engine.games import GAMES
from arena_engine.rng import Rng
from arena_engine.search import Search
from arena_tournaments.model.results import Results
from support import FULL, duel, plain_game
from support.protocol import positions, turns_of
from support.ratings import by_bot, rate

VARIANTS = {
    "tightrope": [{"tactical": True, "simultaneous": True}],
    "null-and-void": [{"teams": True}, {"target": 60}],
    "dealt": [{"tokens": 3}],
    "take-that": [{"expert": True, "rounds": 1}],
    "thirteen": [{"deck": {"4d": 4, "hand": 4, "arrow": 2, "limit": 2, "5++": 3}}],
}
SETUPS = [
    game.setup(players, options)
    for game in GAMES.values()
    for players in game.seats
    for options in [{}, *VARIANTS.get(game.id, [])]
    if not (options.get("teams") and players % 2)
]
# Enough deals to show the gap at a tenth of the default budget.
DEALS = {"tightrope": 12, "null-and-void": 5, "dealt": 16, "take-that": 40, "thirteen": 30}
NETWORK_DEALS = {"tightrope": 60, "null-and-void": 50, "dealt": 80, "take-that": 200, "thirteen": 200}


def play(setup, policies, seed):
    state, rng = setup.new_game(seed), Rng(seed, 1000)
    while not state.is_over():
        legal, seat = state.legal_moves(), state.seat()
        state.apply(policies[seat](state.view(seat), legal, rng) if len(legal) > 1 else legal[0])
    return state.ranks()


def margin_over_error_bars(game, stronger, weaker, deals):
    """By how much `stronger` leads beyond both error bars, with two seats each and every rotation of each deal."""
    setup, names = GAMES[game].setup(4), [stronger, weaker]
    policies = [house_bot(name).policy(game) for name in names]
    bots = np.array([np.roll([0, 0, 1, 1], turn) for turn in range(4)] * deals)
    deal = np.arange(len(bots)) // 4
    ranks = [play(setup, [policies[bot] for bot in seats], int(seed)) for seats, seed in zip(bots, deal, strict=True)]
    results = Results(names, deal, bots, np.tile(range(4), (len(bots), 1)), np.array(ranks))
    first, second = map(by_bot(rate(results, drop_ties=setup.game.drops_ties)).get, names)
    return first.elo - second.elo - first.error - second.error


@pytest.mark.parametrize("game", GAMES)
def test_greedy_is_above_random_by_more_than_both_error_bars(game):
    assert margin_over_error_bars(game, "greedy", "random", 25) > 0


@pytest.mark.skipif(not COMPILED, reason="too slow without the compiled engine")
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_search_is_above_greedy_by_more_than_both_error_bars(game):
    # Its lead is smallest in take-that.
    deals = 120 if FULL and game == "take-that" else DEALS[game]
    assert margin_over_error_bars(game, "search" if FULL else "search:sims=100", "greedy", deals) > 0


@pytest.mark.parametrize("spec", ["random", "greedy", "search:sims=1", "search:sims=6"])
def test_in_every_setup_a_house_bot_makes_a_legal_move_that_its_generator_fixes(spec):
    for setup in SETUPS:
        policy = house_bot(spec).policy(setup.game.id)
        for number, state in enumerate(positions(setup, 1)):
            view, legal = state.view(state.seat()), state.legal_moves()
            move = policy(view, legal, Rng(number))
            assert move in legal, setup
            assert policy(view, legal, Rng(number)) == move, setup
            assert view == state.view(state.seat()), setup


def test_the_rules_of_thumb_and_the_network_use_only_what_the_seat_to_move_may_know():
    for setup in SETUPS:
        tactics = setup.game.extras.tactics()
        for number, state in enumerate(positions(setup, 2)):
            known = [
                [list(numbers) for numbers in (tactics.appeals(deal), *tactics.describe(deal, tactics.features()))]
                for deal in (state, state.view(state.seat()).sample(number))
            ]
            assert known[0] == known[1], setup


@pytest.mark.skipif(not COMPILED, reason="too slow without the compiled engine")
@pytest.mark.parametrize("game", GAMES)
def test_the_network_alone_beats_the_rules_of_thumb(game):
    """It would not if its features had changed since it was trained."""
    tactics, rng, lead = GAMES[game].extras.tactics(), Rng(0), 0
    for seed in range(NETWORK_DEALS[game]):
        for side in (0, 1):
            state = new_game(game, seed=seed)
            while not state.is_over():
                legal = state.legal_moves()
                if len(legal) == 1:
                    state.apply(legal[0])
                elif state.seat() % 2 == side:
                    state.apply(max(zip(tactics.preferences(state), legal, strict=True))[1])
                else:
                    state.apply(tactics.choose(state, rng))
            lead += sum(state.ranks()[1 - side :: 2]) - sum(state.ranks()[side::2])
    assert lead > 0


def test_the_search_keeps_to_its_budget_and_spends_it_on_close_decisions():
    spent = []
    for seed in range(20):
        searching = Search(new_game("tightrope", seed=seed).view(0), GAMES["tightrope"].extras.tactics(), seed)
        searching.best_move(200)
        spent.append(searching.simulated_moves / 36)
    assert min(spent) < 100 and 190 <= max(spent) <= 200


def test_the_guesses_of_the_search_agree_with_the_view():
    for setup in SETUPS:
        tactics = setup.game.extras.tactics()
        for number, state in enumerate(positions(setup, 2)):
            view = state.view(state.seat())
            guess = view.sample_by(tactics.odds(view), number)
            tactics.arrange(guess, view.seat)
            assert guess.view(view.seat) == view, setup


def test_a_seat_that_took_a_long_row_is_guessed_to_hold_few_cards_that_it_could_have_laid():
    state, tactics, rng = new_game("take-that", seed=3), GAMES["take-that"].extras.tactics(), Rng(0)
    while (move := tactics.choose(state, rng)) != 0 or len(state.view(0).row) < 4:
        state.apply(move)
    taker, last = state.seat(), state.view(0).row[-1]
    state.apply(move)
    view = state.view((taker + 1) % 4)

    def in_reach(guesses):
        return sum(abs(card - last) <= 10 for guess in guesses for card in guess.view(taker).hand)

    odds = tactics.odds(view)
    assert 2 * in_reach(view.sample_by(odds, seed) for seed in range(100)) < in_reach(map(view.sample, range(100)))


def test_a_seat_with_blue_sticks_is_guessed_to_hold_low_cards():
    state, tactics = new_game("tightrope"), GAMES["tightrope"].extras.tactics()
    view = type(state.view(0))(**{**state.view(0).fields(), "sticks": [0, 9, -9, 0]})
    guesses = [view.sample_by(tactics.odds(view), seed) for seed in range(100)]
    blue, red, level = (sum(sum(guess.view(seat).hand) for guess in guesses) for seat in (1, 2, 3))
    assert blue < level < red


@pytest.mark.parametrize(("spec", "lack"), [("greedy", "brings no greedy bot"), ("search", "no way to guess")])
def test_a_house_bot_refuses_a_game_without_the_extra_that_it_needs(spec, lack):
    with pytest.raises(ArenaError, match=f"{spec} cannot play plain-game: .*{lack}"):
        house_bot(spec).policy(load_game(plain_game.__file__))


def test_the_search_plays_a_game_that_has_no_tactics(monkeypatch):
    monkeypatch.setitem(GAMES, "duel", duel.DUEL)
    policies = [house_bot(name).policy("duel") for name in ("search:sims=150", "random")]
    ranks = [play(duel.DUEL.setup(2), policies[::order], seed)[::order] for seed in range(40) for order in (1, -1)]
    assert ranks.count([1, 2]) > ranks.count([2, 1])


def test_the_search_moves_alike_compiled_and_interpreted():
    code = """if True:
        from arena_bots.house import house_bot
        from arena_engine import new_game
        from arena_engine.games import GAMES
        from arena_engine.rng import Rng
        for game in GAMES:
            state, rng = new_game(game), Rng(1)
            for _ in range(30):
                state.apply(house_bot("search:sims=8").policy(game)(state.view(state.seat()), state.legal_moves(), rng))
            print(state.position())
    """
    compiled, interpreted = (
        subprocess.check_output([sys.executable, "-c", code], env={**os.environ, "ARENA_ENGINE": engine})
        for engine in ("", "interpreted")
    )
    assert compiled == interpreted


def test_a_kit_bot_can_search_with_a_policy_of_its_own():
    turn = Turn(turns_of("tightrope", 1)[0], 0)
    asked = set()

    def lowest(view, legal, rng):
        asked.add(view.seat)
        return legal[0]

    assert search(turn, sims=10, policy=lowest).text in map(str, turn.legal)
    assert asked == {0, 1, 2, 3}
    assert search(turn.afresh(), sims=100) is search(turn.afresh(), sims=100)
    with pytest.raises(IllegalMove):
        search(turn, policy=lambda view, legal, rng: 0)


def test_a_name_may_be_spelled_loosely():
    assert house_bot(" Search : SIMS = 2000 ").sims == 2000


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gredy", 'Did you mean "greedy"?'),
        ("random:sims=5", "random has no settings"),
        *((f"greedy:{setting}", "from 0 to 1") for setting in ("sims=5", "blunders=1.1", "blunders=-1", "blunders=")),
        *((f"search:{setting}", "from 1 to 100000") for setting in ("", "sims=0", "sims=100001", "sims=x", "depth=2")),
    ],
)
def test_a_bad_name_or_budget_is_refused_with_the_choices(spec, message):
    with pytest.raises(ArenaError, match=message):
        house_bot(spec)
