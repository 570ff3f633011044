"""The house bots: `random`, `greedy` and `search`. They run inside the referee and get a view, like anyone."""

from arena_bots.house.bots import HOUSE_NAMES, HouseBot, house_bot, search
from arena_engine.search import Policy

__all__ = ["HOUSE_NAMES", "HouseBot", "Policy", "house_bot", "search"]
