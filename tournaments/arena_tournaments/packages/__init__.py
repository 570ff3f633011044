"""A user's bot as files: finding it, building it, naming it by content, and moving it between machines."""

from arena_tournaments.packages.archive import pack, unpack
from arena_tournaments.packages.bot import BotPackage
from arena_tournaments.packages.build import build_bot
from arena_tournaments.packages.cache import materialise
from arena_tournaments.packages.diagnosis import explain_failure
from arena_tournaments.packages.launch import bot_environment
from arena_tournaments.packages.loading import load_bot
from arena_tournaments.packages.platforms import this_platform

__all__ = [
    "BotPackage",
    "bot_environment",
    "build_bot",
    "explain_failure",
    "load_bot",
    "materialise",
    "pack",
    "this_platform",
    "unpack",
]
