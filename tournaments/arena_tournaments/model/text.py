"""Text that people wrote: times such as `500ms`, names, and making any of it safe to show."""

import re
from typing import Final

from arena_engine.errors import ArenaError, quoted

LONGEST: Final = 365 * 24 * 3600.0

_UNITS: Final = {
    name: seconds
    for seconds, names in (
        (0.001, "ms msec msecs millisecond milliseconds"),
        (1.0, "s sec secs second seconds"),
        (60.0, "m min mins minute minutes"),
        (3600.0, "h hr hrs hour hours"),
        (86400.0, "d day days"),
    )
    for name in names.split()
}
# A comma is a decimal mark unless it could as well be a thousands separator, as in 1,500.
_TIME: Final = re.compile(r"((?:\d+\.?\d*|\.\d+|0,\d+|\d+,\d\d?)(?:e[-+]?\d+)?)\s*([a-z]*)", re.ASCII)


def parse_duration(value: str | float) -> float:
    """The seconds in a time. A bare number counts seconds."""
    text = " ".join(str(value).lower().split())
    match = _TIME.fullmatch(text) if len(text) <= 40 else None
    if match is None or (unit := _UNITS.get(match[2] or "s")) is None:
        raise ArenaError(f"{quoted(value)} is not a time. Write it like 500ms, 2s, 1.5min or 1h.")
    seconds = round(float(match[1].replace(",", ".")) * unit, 9)
    if seconds > LONGEST:
        raise ArenaError(f"{quoted(value)} is too long a time. The limit is 365 days.")
    return seconds


def is_name(text: str) -> bool:
    """Whether `text` can name a bot, an account or a tournament: it shows, and has no slash or control character."""
    # A joiner and a no-break space do not count as printable, but emoji and French names have them.
    return (
        text.replace("\u200d", "").replace("\u00a0", " ").isprintable() and bool(text.strip(". ")) and "/" not in text
    )


def printable(text: str, keep: str = "") -> str:
    """`text` with nothing that a terminal would act on. It is one line, unless `keep` has the line break."""
    return "".join(char if char.isprintable() or char in keep else " " if char.isspace() else "\ufffd" for char in text)
