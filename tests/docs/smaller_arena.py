"""Stands in for `arena` while the docs are run, to keep them quick: fewer deals, and no Ray unless it is asked for."""

import os
import sys

MOST_DEALS = 3
ON_RAY = ("run", "resume", "extend", "demo", "compare", "tune", "serve")


def smaller(words, environment):
    command, flags = words[0] if words else "", {word.partition("=")[0] for word in words}
    elsewhere = command == "run" and ("--server" in flags or environment.get("ARENA_SERVER"))
    if command in ("run", "demo"):
        words = [*words, "--deals", str(min(MOST_DEALS, _deals(words)))]  # Of two, the last counts.
    if command == "check" and "--deals" not in flags:
        words = [*words, "--deals", "1"]
    if command in ON_RAY and not (flags & {"--workers", "--ray"} or elsewhere):
        words = [*words, "--workers", "0"]
    return words


def _deals(words):
    """A value that is not a number is left to fail here, as it would for the reader."""
    return int(words[words.index("--deals") + 1]) if "--deals" in words else MOST_DEALS


if __name__ == "__main__":
    os.execv(sys.executable, [sys.executable, "-P", "-m", "arena", *smaller(sys.argv[1:], os.environ)])
