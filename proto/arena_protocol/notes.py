"""The limits on a note, which a bot may attach to an answer."""

from typing import Final

MAX_TEXT_BYTES: Final = 2000
MAX_NUMBERS: Final = 16
MAX_NAME_BYTES: Final = 32
# So that no sum of them overflows.
MAX_VALUE: Final = 1e18


def kept_text(text: str) -> str:
    return text[:MAX_TEXT_BYTES].encode(errors="backslashreplace")[:MAX_TEXT_BYTES].decode(errors="ignore")


def is_kept(name: str, value: float) -> bool:
    return name.isprintable() and 0 < len(name.encode()) <= MAX_NAME_BYTES and abs(value) <= MAX_VALUE
