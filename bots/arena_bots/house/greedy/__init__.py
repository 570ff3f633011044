"""`greedy`: for each game, a few rules of thumb that look no further than the present trick or turn.

A game's module is named after its id, and has `choose(view, legal, rng)`.
"""
