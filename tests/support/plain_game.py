"""Eleven: each seat in turn rolls a die in secret until it stops. The highest total wins, but above 11 it counts 0.

It is a game in a file that brings no extras, with moves that are text and scores that are fractions.
"""


class Eleven:
    seats = range(2, 5)

    def __init__(self, players, chance):
        self.dice = chance
        self.totals = [chance.randint(1, 6) for _ in range(players)]
        self.done = 0

    def to_move(self):
        return self.done if self.done < len(self.totals) else None

    def legal_moves(self):
        return ["stop", "roll again"] if self.totals[self.done] < 11 else ["stop"]

    def apply(self, move):
        if move == "stop":
            self.done += 1
        else:
            self.totals[self.done] += self.dice.randint(1, 6)

    def view(self, seat):
        return {"total": self.totals[seat], "stopped": self.done}

    def scores(self):
        return [total / 10 if total <= 11 else 0 for total in self.totals]
