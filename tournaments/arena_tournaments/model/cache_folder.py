"""Where this machine keeps the bots that it has unpacked."""

import os
from pathlib import Path

from arena_engine.errors import ArenaError
from arena_engine.general.cache import cache_for


def cache_folder() -> Path:
    if not hasattr(os, "getuid"):
        raise ArenaError("Unpacking a bot needs Unix's file owners. Give the bot's folder, or on Windows use WSL.")
    return cache_for("bots")
