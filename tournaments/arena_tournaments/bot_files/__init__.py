"""A user's bot as files: finding it, building it, naming it by content, and moving it between machines."""

from arena_tournaments.bot_files.archive import pack, unpack
from arena_tournaments.bot_files.bot import BotPackage
from arena_tournaments.bot_files.build import build_bot
from arena_tournaments.bot_files.cache import materialise
from arena_tournaments.bot_files.diagnosis import explain_failure
from arena_tournaments.bot_files.launch import bot_environment
from arena_tournaments.bot_files.loading import load_bot
from arena_tournaments.bot_files.platforms import this_platform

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
