"""Text that people wrote: times such as `500ms`, names, and making any of it safe to show."""

import re
from datetime import date, datetime, time, timedelta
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


def parse_end(value: object) -> float:
    """The seconds since 1970 of a time to come: `07:00` is the next time that this machine's clock shows it."""
    now = datetime.now()
    text = value.isoformat() if isinstance(value, date | time) else str(value).strip().upper()
    try:
        if isinstance(value, float):
            end = value
        elif re.match(r"\d\d?:\d\d", text):
            clock = time.fromisoformat(text if text[2] == ":" else f"0{text}")
            today = datetime.combine(datetime.now(clock.tzinfo).date(), clock)
            end = (today if today.timestamp() > now.timestamp() else today + timedelta(days=1)).timestamp()
        else:
            # A date alone could mean the day's start or its end.
            end = datetime.fromisoformat(text if ":" in text else "").timestamp()
    except (ValueError, OverflowError):
        raise ArenaError(f"{quoted(text)} is not a time of day. Write it like 07:00 or 2027-03-01 07:00.") from None
    if not now.timestamp() < end <= now.timestamp() + LONGEST:
        raise ArenaError("that time has passed." if end <= now.timestamp() else "it must be within 365 days.")
    return end


def is_name(text: str) -> bool:
    """Whether `text` can name a bot, an account or a tournament: it shows, and has no slash or control character."""
    # A joiner and a no-break space do not count as printable, but emoji and French names have them.
    return (
        text.replace("\u200d", "").replace("\u00a0", " ").isprintable() and bool(text.strip(". ")) and "/" not in text
    )


def printable(text: str, keep: str = "") -> str:
    """`text` with nothing that a terminal would act on. It is one line, unless `keep` has the line break."""
    return "".join(char if char.isprintable() or char in keep else " " if char.isspace() else "\ufffd" for char in text)
