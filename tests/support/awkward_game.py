"""Say the wanted move. Its view and its moves hold all that a kit's JSON reader could get wrong."""

MOVES = ["plain", 'say "so"', "back\\slash", "café ♠", "🂡 high", "<b>bold</b>", "=1+1"]


class Awkward:
    seats = 2

    def __init__(self, players, chance):
        self.wanted = chance.choices(MOVES, k=6)
        self.points = [0, 0]
        self.to_move = 0

    def legal_moves(self):
        return MOVES

    def apply(self, move):
        self.points[self.to_move] += move == self.wanted.pop()
        self.to_move = 1 - self.to_move if self.wanted else None

    def view(self, seat):
        others = [None, True, -0.5, 1e-07, 10**30, {}, [[]], "a\tb\n\x00}]", {"é": False}]
        return {"others": others, "nothing": None, "half": 0.5, "wanted": self.wanted[-1] if self.wanted else ""}

    def scores(self):
        return self.points

    @staticmethod
    def observation(view):
        return [0.1, -2e-30, 3]
