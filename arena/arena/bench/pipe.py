"""The usual way to play a bot: two Python processes that exchange one view and one move at a time as JSON lines."""

import json
import subprocess
import sys
import time
from statistics import median
from typing import Final

from arena_engine import playout
from arena_engine.games import GAMES

BOT: Final = """\
import json, sys

for line in sys.stdin:
    turn = json.loads(line)
    print(json.dumps({"move": turn["legal"][turn["view"]["round"] % len(turn["legal"])]}), flush=True)
"""


def pipe_pair(seconds: float) -> float:
    """Turns a second. The views come from real games but are ready made, so this peer referees and stores nothing."""
    turns = []
    for game in GAMES.values():
        for seed in range(4):
            state = game.setup(4).new_game(seed)
            for move in playout(state.clone(), seed):
                if len(legal := state.legal_moves()) > 1:
                    turns.append({"view": state.view(state.seat()).fields(), "legal": legal})
                state.apply(move)
    with subprocess.Popen([sys.executable, "-c", BOT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bot:
        assert bot.stdin and bot.stdout
        rates: list[float] = []
        ends = time.perf_counter() + seconds
        while len(rates) < 2 or time.perf_counter() < ends:
            began = time.perf_counter()
            for turn in turns:
                bot.stdin.write(json.dumps(turn) + "\n")
                bot.stdin.flush()
                json.loads(bot.stdout.readline())
            rates.append(len(turns) / (time.perf_counter() - began))
        return median(rates[1:])  # The first has the bot's start in it.
