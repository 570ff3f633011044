"""Takes a parameter, leaves notes, and plays any game."""

from arena_bots import run


def choose(turn):
    assert turn.rules
    turn.note("bold or not", choices=len(turn.legal))
    return turn.legal[-1 if turn.rng.random() < turn.params.get("bold", 0.2) else 0]


run(choose)
