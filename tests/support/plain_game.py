"""Eleven, a game in plain Python that meets the game protocol and brings no extras."""

import copy
import random

from arena_engine import IllegalMove
from arena_engine.protocol import Extras

STOP, ROLL = 0, 1


class Eleven:
    id = "eleven"
    seats = range(2, 5)
    rules = "Each seat in turn rolls a die in secret until it stops. The highest total wins, but above 11 it counts 0."
    extras = Extras()

    def new_game(self, players, seed, options):
        return ElevenState(players, random.Random(seed))


class ElevenState:
    def __init__(self, players, dice):
        self.dice = dice
        self.totals = [dice.randint(1, 6) for _ in range(players)]
        self.done = 0

    def seat(self):
        return -1 if self.is_over() else self.done

    def is_over(self):
        return self.done == len(self.totals)

    def legal_moves(self):
        if self.is_over():
            return []
        return [STOP, ROLL] if self.totals[self.done] < 11 else [STOP]

    def apply(self, move):
        if move not in self.legal_moves():
            raise IllegalMove(f"Move {move} is not legal.")
        if move == ROLL:
            self.totals[self.done] += self.dice.randint(1, 6)
        else:
            self.done += 1

    def move_name(self, move):
        return "roll" if move == ROLL else "stop"

    def view(self, seat):
        return {"total": self.totals[seat], "to_move": self.seat()}

    def clone(self):
        return copy.deepcopy(self)

    def scores(self):
        return [total if self.is_over() and total <= 11 else 0 for total in self.totals]

    def ranks(self):
        return [1 + sum(other > score for other in self.scores()) for score in self.scores()]
