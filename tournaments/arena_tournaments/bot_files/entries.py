"""Listing a zip or a tar.gz from a stranger, in bounded time and memory. Nothing here writes."""

import gzip
import io
import re
import stat
import struct
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Final, cast

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.bot_files.limits import (
    MAX_ARCHIVE_BYTES,
    MAX_DEPTH,
    MAX_ENTRIES,
    MAX_INFLATED_BYTES,
    MAX_LISTING_SECONDS,
    MAX_PATH_BYTES,
    MIB,
)
from arena_tournaments.bot_files.selection import Parts, split

# What the standard library's readers raise for a damaged archive.
DAMAGE: Final = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    struct.error,
    EOFError,
    ValueError,
    IndexError,
    OverflowError,
    NotImplementedError,
    RecursionError,
)
CHUNK: Final = 16 * 1024
MAX_HEADER_BYTES: Final = 128 * MIB
ZIP_ENCRYPTED: Final = 0x1
ZIP_UTF8: Final = 0x800


@dataclass(frozen=True)
class Entry:
    """Anything in an archive but a folder. `flaw` says why it cannot be unpacked as a plain file."""

    parts: Parts
    size: int
    flaw: str | None
    open: Callable[[], IO[bytes] | None]


def list_entries(archive: bytes) -> list[Entry]:
    if len(archive) > MAX_ARCHIVE_BYTES:
        raise ArenaError(f"the archive is over the limit of {MAX_ARCHIVE_BYTES // MIB} MiB.")
    if archive.startswith(b"PK"):
        return list(_zip_entries(archive))
    if archive.startswith(b"\x1f\x8b"):
        return list(_tar_entries(archive))
    raise ArenaError("the archive is neither a zip nor a tar.gz.")


def _too_many() -> ArenaError:
    return ArenaError(f"the archive has over {MAX_ENTRIES:,} entries.")


def _safe_parts(name: str) -> Parts:
    if len(name) > 2 * MAX_PATH_BYTES or name.count("/") + name.count("\\") > 2 * MAX_DEPTH:
        raise ArenaError(f"{quoted(name)} is far past the limits of {MAX_PATH_BYTES} bytes and {MAX_DEPTH} levels.")
    if re.match(r"[/\\]|[A-Za-z]:[/\\]", name):
        raise ArenaError(f"{quoted(name)} is an absolute path. Pack the bot from inside its folder.")
    if ".." in (parts := split(name)):
        raise ArenaError(f"{quoted(name)} leads out of the bot's folder. Pack the bot from inside its folder.")
    return parts


def _zip_entries(archive: bytes) -> Iterator[Entry]:
    # ZipFile reads the whole directory at once, so count its records first.
    if archive.count(b"PK\x01\x02") > MAX_ENTRIES:
        raise _too_many()
    reader = zipfile.ZipFile(io.BytesIO(archive))
    for member in reader.infolist():
        name = member.filename
        if not member.flag_bits & ZIP_UTF8:
            with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
                name = name.encode("cp437").decode()
        parts = _safe_parts(name)
        if not name.endswith(("/", "\\")):
            yield Entry(parts, member.file_size, _zip_flaw(member), partial(reader.open, member))


def _zip_flaw(member: zipfile.ZipInfo) -> str | None:
    kind = stat.S_IFMT(member.external_attr >> 16)
    if kind not in (0, stat.S_IFREG):
        return "a link" if kind == stat.S_IFLNK else "a special file"
    if member.flag_bits & ZIP_ENCRYPTED:
        return "encrypted"
    # Python inflates the other methods with no bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "compressed by a method other than deflate"
    return None


class _BoundedGzip(gzip.GzipFile):
    """tarfile reads an extended header whole, whatever size it claims, and parses some very slowly."""

    listing_deadline: float | None = None
    header_bytes = 0

    def read(self, size: int | None = -1) -> bytes:
        if self.listing_deadline is not None:
            self.header_bytes += size or 0
            if size is None or not 0 <= size <= CHUNK or self.header_bytes > MAX_HEADER_BYTES:
                raise ArenaError("the archive's headers are too large.")
            if time.thread_time() > self.listing_deadline:
                raise ArenaError(f"the archive takes over {MAX_LISTING_SECONDS} s to list.")
        return super().read(size)


def _tar_entries(archive: bytes) -> Iterator[Entry]:
    stream = _BoundedGzip(fileobj=io.BytesIO(archive))
    stream.listing_deadline = time.thread_time() + MAX_LISTING_SECONDS
    reader = tarfile.TarFile(fileobj=cast(IO[bytes], stream), encoding="utf-8")
    for count, member in enumerate(reader, start=1):
        if count > MAX_ENTRIES:
            raise _too_many()
        # Each entry gets its own copy of the global headers.
        if len(reader.pax_headers) > 16:
            raise ArenaError("the archive's headers are too large.")
        if member.size < 0 or reader.offset > MAX_INFLATED_BYTES:
            raise ArenaError(f"the archive is over {MAX_INFLATED_BYTES // MIB} MiB unpacked, at {quoted(member.name)}.")
        parts = _safe_parts(member.name)
        if not member.isdir():
            yield Entry(parts, member.size, _tar_flaw(member), partial(reader.extractfile, member))
    # Only the end of the stream has a checksum, and tarfile stops quietly at a damaged header.
    stream.seek(stream.tell() + MIB)
    if stream.read(1):
        raise ArenaError("the archive is damaged: there is more after its end.")
    stream.listing_deadline = None


def _tar_flaw(member: tarfile.TarInfo) -> str | None:
    if member.issym() or member.islnk():
        return "a link"
    return None if member.isreg() and not member.issparse() else "a special file"
