"""How large a bot may be."""

from collections.abc import Mapping
from typing import Final

from arena_engine.errors import ArenaError, quoted

MIB: Final = 2**20
MAX_BYTES: Final = 200 * MIB
MAX_SOURCE_BYTES: Final = 4 * MIB
MAX_FILES: Final = 10_000
MAX_DEPTH: Final = 32
MAX_NAME_BYTES: Final = 255
MAX_PATH_BYTES: Final = 1024
# Files that cannot be compressed, and a header for each.
MAX_ARCHIVE_BYTES: Final = MAX_BYTES + 24 * MIB
# These two also count what is left out, which still has to be read past.
MAX_ENTRIES: Final = 100_000
MAX_INFLATED_BYTES: Final = 512 * MIB
# Processor time to list an archive, and again to choose among its files.
MAX_LISTING_SECONDS: Final = 10

LEAVE_OUT: Final = "Leave some out with `exclude` or `include` in bot.toml."


def check_path(path: str) -> None:
    """Refuses a relative path that some machine could not store."""
    parts = path.split("/")
    if any(char < " " or char == "\\" or "\ud800" <= char <= "\udfff" for char in path):
        raise ArenaError(f"the name {quoted(path)} has a backslash or a control character, or is not UTF-8. Rename it.")
    if len(parts) > MAX_DEPTH:
        raise ArenaError(f"{quoted(path)} is {len(parts)} levels deep; the limit is {MAX_DEPTH}.")
    if len(path.encode()) > MAX_PATH_BYTES or any(len(part.encode()) > MAX_NAME_BYTES for part in parts):
        raise ArenaError(
            f"the name {quoted(path)} is too long; the limit is {MAX_NAME_BYTES} bytes ({MAX_PATH_BYTES} for a path)."
        )


def check_sizes(sizes: Mapping[str, int]) -> None:
    """Refuses a set of files, given as path and size, that is past the limits."""
    if len(sizes) > MAX_FILES:
        raise ArenaError(f"the bot has {len(sizes):,} files; the limit is {MAX_FILES:,}. {LEAVE_OUT}")
    if (total := sum(sizes.values())) > MAX_BYTES:
        largest = max(sizes, key=sizes.__getitem__)
        raise ArenaError(
            f"the bot is {-(-total // MIB):,} MiB unpacked; the limit is {MAX_BYTES // MIB} MiB. "
            f"Its largest file is {quoted(largest)}. {LEAVE_OUT}"
        )
    for path in sizes:
        check_path(path)
