"""The usual way to play a bot: two Python processes that exchange one view and one move at a time as JSON lines."""

import json
import subprocess
import sys
import time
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
        answered, began = 0, 0.0
        for turn in cycle(turns):
            bot.stdin.write(json.dumps(turn) + "\n")
            bot.stdin.flush()
            json.loads(bot.stdout.readline())
            if not began:
                began = time.perf_counter()
            elif (answered := answered + 1) % len(turns) == 0 and time.perf_counter() - began > seconds:
                break
        return answered / (time.perf_counter() - began)
