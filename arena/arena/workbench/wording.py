"""Phrases that the workbench's reports share."""

import json

from arena_engine import Setup


def describe_setup(setup: Setup) -> str:
    options = "".join(f", {key}={json.dumps(value)}" for key, value in setup.options.items())
    return f"{setup.game.id}, {setup.players} players{options}"


def describe_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.2f} ms"
