"""The demo's gRPC bot: it usually does what `greedy` would, but one time in four it does not look."""

from arena_bots import Turn, run
from arena_bots.house import house_bot
from arena_engine.rng import Rng

GREEDY = house_bot("greedy")


def choose(turn: Turn) -> int:
    if turn.rng.random() < 0.25:
        return turn.rng.choice(turn.legal)
    legal = [int(move) for move in turn.legal]
    return GREEDY.policy(turn.game)(turn.view, legal, Rng(turn.rng.getrandbits(53)))


if __name__ == "__main__":
    run(choose)
