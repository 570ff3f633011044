"""A bot's parameters, as in `fox.py:depth=2,greed=0.5`. They are kept as this text, which is part of its name."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.model.settings import SHORTEST_TIME, TimeLimits
from arena_tournaments.model.text import parse_duration

MAX_LENGTH: Final = 1000
# These set the bot's own clock, and are not passed on to it.
CLOCK: Final = ("move_time", "bank")
# `one_process=true` has one process on each worker play all of the bot's seats, which it could use to cheat.
ONE_PROCESS: Final = "one_process"
NAME: Final = re.compile(r"\s*([^\W\d][\w.-]*)\s*=\s*")
_SECRET: Final = re.compile(r"(^|,)\s*\w*(api[_-]?key|password)\s*=|://[^/,@]*:[^/,@]*@", re.IGNORECASE)
_END: Final = re.compile(r"\s*(,|$)")


def tidy_params(text: str) -> str:
    """Checks them, and drops the spaces around names and values."""
    if len(text) > MAX_LENGTH or not text.isprintable():
        raise ArenaError(f"parameters are one line of at most {MAX_LENGTH:,} characters. Keep more in a file.")
    if _SECRET.search(text):
        raise ArenaError("parameters are stored and shown with the bot's name. Put a key in the environment instead.")
    found: dict[str, str] = {}
    for name, written, _ in _parse(text):
        if name in found:
            raise ArenaError(f"the parameter {quoted(name)} is given twice.")
        found[name] = written
    tidy = ",".join(f"{name}={written}" for name, written in found.items())
    if own_limits(TimeLimits(), tidy).move_time < SHORTEST_TIME:
        raise ArenaError("move_time must be at least 1ms.")
    if not isinstance(values_of(tidy).get(ONE_PROCESS, False), bool):
        raise ArenaError(f"{ONE_PROCESS} is true or false.")
    return tidy


def values_of(params: str) -> dict[str, Any]:
    """JSON values where they parse, and otherwise text."""
    return {name: value for name, _, value in _parse(params)}


def params_text(values: Mapping[str, Any]) -> str:
    """The reverse of `values_of`."""
    return ",".join(f"{name}={_written(value)}" for name, value in values.items())


def params_json(params: str) -> str:
    """What the bot is told."""
    return json.dumps({name: value for name, value in values_of(params).items() if name not in (*CLOCK, ONE_PROCESS)})


def has_one_process(params: str) -> bool:
    return bool(values_of(params).get(ONE_PROCESS))


def own_limits(limits: TimeLimits, params: str) -> TimeLimits:
    """A bot with its own `move_time` and no `bank` has the tournament's bank scaled with it."""
    own = {name: parse_duration(value) for name, value in values_of(params).items() if name in CLOCK}
    move_time = own.get("move_time", limits.move_time)
    return replace(limits, move_time=move_time, bank=own.get("bank", limits.bank * (move_time / limits.move_time)))


def _parse(text: str) -> Iterator[tuple[str, str, Any]]:
    """Each name, with its value as it was written and as it is meant."""
    while text.strip():
        if not (name := NAME.match(text)):
            raise ArenaError(f"{quoted(text.strip())} is not a parameter. Write them like depth=2,greed=0.5.")
        written, value, text = _first_value(text[name.end() :])
        yield "move_time" if name[1] == "move-time" else name[1], written, value


def _first_value(text: str) -> tuple[str, Any, str]:
    """A JSON value may hold commas. Any other ends at the first."""
    with suppress(ValueError, RecursionError):
        value, length = json.JSONDecoder().raw_decode(text)
        json.dumps(value, allow_nan=False)  # Python reads NaN and Infinity, which other languages refuse.
        if end := _END.match(text, length):
            return text[:length], value, text[end.end() :]
    written, _, rest = text.partition(",")
    return written.strip(), written.strip(), rest


def _written(value: object) -> str:
    if isinstance(value, str) and value.isprintable() and _first_value(value)[1] == value and value[:1] not in '"[{':
        return value
    return json.dumps(value, separators=(",", ":"))
