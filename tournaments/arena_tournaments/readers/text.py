"""Bytes to text, whichever editor or spreadsheet saved them."""

import codecs
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError

KIB: Final = 2**10
MIB: Final = 2**20

# UTF-32's marks come first, because one of them starts with one of UTF-16's.
_MARKS: Final = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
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
    declared = declared_encoding(content)
    for encoding in [declared] if declared else ["utf-8", "cp1252"]:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            # Files that were joined end to end have marks in the middle as well.
            return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    raise ArenaError(f"{source}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")


def declared_encoding(content: bytes | bytearray) -> str | None:
    """The encoding that a mark gives away, or else the zero bytes that UTF-16 puts beside every ASCII character."""
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    even, odd = content[0:4096:2].count(0), content[1:4096:2].count(0)
    if max(even, odd) * 8 <= min(len(content), 4096):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _size(limit: int) -> str:
    for unit, name in ((MIB, "MiB"), (KIB, "KiB")):
        if limit % unit == 0:
            return f"{limit // unit} {name}"
    return f"{limit} bytes"
