"""Leave a hand that takes the fewest turns to play, spend weak cards first, and save the reserve for need."""

from functools import cache

from arena_engine.games.dealt.moves import BY_KIND, CARDS_PLAYED, DEEDS, DRAW, INSERT, POSITIONS, STOP, TAKE
from arena_engine.games.dealt.plays import deeds_of
from arena_engine.games.dealt.rules import DealtView
from arena_engine.rng import Rng

# What a move costs beyond the hand it leaves, in turns.
EXTRA_COST = {STOP: 1.5, DRAW: 0.5, TAKE: 1.0}


def choose(view: DealtView, legal: list[int], rng: Rng) -> int:
    def cost(move: int) -> tuple[float, int]:
        action, position = divmod(move, POSITIONS)
        kind, value = divmod(DEEDS[action], BY_KIND)
        hand = view.hand.copy()
        if kind in (INSERT, TAKE):
            hand.insert(position, value or view.drawn)
        else:
            del hand[position : position + CARDS_PLAYED[kind]]
        return _turns_to_play(hand) + EXTRA_COST.get(kind, 0), action

    return min(legal, key=cost)


def _turns_to_play(hand: list[int]) -> int:
    """The fewest combinations that the hand divides into, as it stands."""
    turns = [0]
    for end in range(1, len(hand) + 1):
        fewest = turns[-1]
        for start in range(max(end - 3, 0), end - 1):
            if turns[start] < fewest and _combine(*hand[start:end]):
                fewest = turns[start]
        turns.append(fewest + 1)
    return turns[-1]


@cache
def _combine(*cards: int) -> bool:
    """Whether two or three cards are all equal or make a run."""
    return bool(deeds_of(list(cards)))
