"""The usual way to play a bot: two Python processes that exchange one view and one move at a time as JSON lines."""

import json
import subprocess
import sys
from itertools import cycle
from typing import Final

from arena_engine import playout
from arena_engine.games import GAMES

BOT: Final = """\
import json, sys

for line in sys.stdin:
    turn = json.loads(line)
    print(json.dumps({"move": turn["legal"][turn["view"]["round"] % len(turn["legal"])]}), flush=True)
"""


class PipePair:
    """The views come from real games but are ready made, so this peer referees and stores nothing."""

    def __init__(self) -> None:
        turns = []
        for seed in range(4):
            for game in GAMES.values():
                state = game.setup(4).new_game(seed)
                for move in playout(state.clone(), seed):
                    if len(legal := state.legal_moves()) > 1:
                        turns.append({"view": state.view(state.seat()).fields(), "legal": legal})
                    state.apply(move)
        self._turns = cycle(turns)
        self.bot = subprocess.Popen(
            [sys.executable, "-c", BOT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.exchange()  # The bot's start is not timed.

    def close(self) -> None:
        self.bot.communicate()

    def exchange(self) -> int:
        """Has one turn answered, and counts it."""
        assert self.bot.stdin and self.bot.stdout
        self.bot.stdin.write(json.dumps(next(self._turns)) + "\n")
        self.bot.stdin.flush()
        json.loads(self.bot.stdout.readline())
        return 1
