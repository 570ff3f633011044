"""The Python kit: write `choose(turn)`, pass it to `run`, and the file is a bot."""

from arena_bots.kit import run, run_batch
from arena_bots.turn import Move, Result, Turn

__all__ = ["Move", "Result", "Turn", "run", "run_batch"]
