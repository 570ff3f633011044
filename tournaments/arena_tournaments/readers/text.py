"""Bytes to text, whichever editor or spreadsheet saved them."""

import math
from pathlib import Path
from typing import Final

from charset_normalizer import from_bytes

from arena_engine.errors import ArenaError

KIB: Final = 2**10
MIB: Final = 2**20

# Where the bytes fit several encodings, the lowest wins. The library's own favourite goes by how natural the text
# looks, and takes some valid UTF-8 for Windows-1252. It offers the first two only after a byte-order mark.
_ENCODINGS: Final = {"utf_32": 0, "utf_16": 1, "utf_8": 2, "cp1252": 3, "utf_16_le": 4, "utf_16_be": 4}
_NOT_TEXT: Final = (
    (b"PK\x03\x04", "a zip archive or a workbook"),
    (b"\xd0\xcf\x11\xe0", "an Office document"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"%PDF", "a PDF"),
    (b"{\\rtf", "rich text"),
)


def read_text(path: Path | str, limit: int = MIB) -> str:
    """The text of a file of at most `limit` bytes, with `\\n` for every line end. Pipes can be read too."""
    try:
        with open(path, "rb") as file:
            content = bytearray()
            while len(content) <= limit and (chunk := file.read(MIB)):
                content += chunk
    except FileNotFoundError:
        raise ArenaError(f"{path}: there is no such file.") from None
    except IsADirectoryError:
        raise ArenaError(f"{path}: this is a folder, where a file is needed.") from None
    except PermissionError:
        raise ArenaError(f"{path}: you have no permission to read this file.") from None
    except OSError as error:
        raise ArenaError(f"{path}: cannot be read: {error.strerror}.") from None
    if len(content) > limit:
        raise ArenaError(f"{path}: the file is larger than the limit of {_size(limit)}.")
    return decode_text(content, str(path))


def decode_text(content: bytes | bytearray, source: str) -> str:
    """Decodes UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark. `source` names it in errors."""
    for start, kind in _NOT_TEXT:
        if content.startswith(start):
            raise ArenaError(f"{source}: this is {kind}. Save it as plain text.")
    # A list of names is no natural text, so no reading is ruled out for its looks, and one short sample is enough.
    readings = from_bytes(content, cp_isolation=list(_ENCODINGS), threshold=math.inf, steps=1, chunk_size=32)
    for text in map(str, sorted(readings, key=lambda reading: _ENCODINGS[reading.encoding])):
        if "\0" not in text:
            # Files that were joined end to end have marks in the middle as well.
            return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    raise ArenaError(f"{source}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")


def _size(limit: int) -> str:
    for unit, name in ((MIB, "MiB"), (KIB, "KiB")):
        if limit % unit == 0:
            return f"{limit // unit} {name}"
    return f"{limit} bytes"
