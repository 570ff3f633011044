"""Take the trick as cheaply as you can, or else throw your lowest card."""

from arena_engine.games.duel.rules import DuelView

from arena_engine.rng import Rng


def choose(view: DuelView, legal: list[int], rng: Rng) -> int:
    winners = [card for card in legal if card > max(view.trick, default=0)]
    return min(winners or legal)
