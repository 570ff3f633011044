"""Answers in batches. In seat 0 it raises an exception, and in seat 1 it makes an illegal move."""

from arena_bots import run_batch


def choose_batch(turns):
    if any(turn.seat == 0 for turn in turns):
        raise ValueError("dropped the cards")
    return [9999 if turn.seat == 1 else turn.legal[0] for turn in turns]


run_batch(choose_batch, batch_size=16)
