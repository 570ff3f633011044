"""Phrases that the commands and the pages share."""

import json

from arena_engine import Setup


def describe_setup(setup: Setup) -> str:
    options = "".join(f", {key}={json.dumps(value)}" for key, value in setup.options.items())
    return f"{setup.game.id}, {setup.players} players{options}"


def describe_time(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} µs" if seconds >= 1e-6 else "<1 µs"
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def describe_span(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.{1 if seconds < 10 * size else 0}f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
