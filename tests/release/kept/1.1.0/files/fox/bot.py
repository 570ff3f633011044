"""Uses all that a turn offers."""

from arena_bots import Move, Result, Turn, run
from arena_bots.house import house_bot, search
from arena_engine import playout
from arena_engine.games.take_that import TakeThatView
from arena_engine.rng import Rng


def choose(turn: Turn) -> Move | int | str:
    view = turn.view
    assert (view.seat, view.players) == (turn.seat, turn.players)
    assert turn.match_id and turn.time_left > 0
    guess = view.sample(turn.seed)
    assert guess.legal_moves() == turn.legal
    playout(guess.clone(), turn.seed)
    if isinstance(view, TakeThatView):
        assert turn.options["rounds"] >= 1
        twists = [move for move in turn.legal if move.kind == "twist"]
        return f"twist {turn.card_name(twists[0].card)}" if twists else turn.rng.choice(turn.legal)
    if turn.game == "tightrope":
        return search(turn, sims=4)
    return house_bot("greedy").policy(turn.game)(view, turn.legal, Rng(turn.seed))


def on_result(result: Result) -> None:
    print(f"{result.game}: rank {result.ranks[result.seat]}")


run(choose, on_result=on_result)
