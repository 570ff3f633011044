"""Bots unpacked on this machine, by digest, so that each reaches a node once and needs no shared disk.

Under the digest of a source file lies the program that was built from it.
"""

import hashlib
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Final

from filelock import FileLock, Timeout

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.bot_files.archive import pack, unpack
from arena_tournaments.bot_files.bot import SOURCE_FOLDER, BotPackage, from_file, from_folder
from arena_tournaments.bot_files.limits import MIB
from arena_tournaments.model.cache_folder import cache_folder

DIGEST: Final = re.compile(r"[0-9a-f]{64}")
# Written last, so an entry without it is unfinished.
FILE_LIST: Final = "files.json"
MAX_CACHE_BYTES: Final = 4096 * MIB
BLOCK_BYTES: Final = 4096
# A bot that was asked for this recently may be running, so it stays even if the cache is over its size.
IN_USE_SECONDS: Final = 3600


def materialise(digest: str, fetch: Callable[[], bytes]) -> BotPackage:
    """The bot with this digest. `fetch` gives its archive, and is called only if this machine lacks the files."""
    if not DIGEST.fullmatch(digest):
        raise ArenaError(f"{quoted(digest)} is not a bot's digest.")
    entry = cache_folder() / digest
    with _lock(entry):
        if fetched := not _is_whole(entry):
            _fill(entry, fetch())
        os.utime(entry)
    if fetched:
        _trim(entry.parent)
    return from_folder(entry / "bot", "bot")


def cached_copy(package: BotPackage) -> BotPackage:
    """The bot as a server would have it: its own files and no others."""
    entry = package.root.parent
    is_cached = entry.parent == cache_folder() and DIGEST.fullmatch(entry.name)
    return replace(materialise(entry.name if is_cached else _key(package), lambda: pack(package)), name=package.name)


def open_archive(archive: bytes, name: str) -> BotPackage:
    """The bot in an archive that a user named."""
    with tempfile.TemporaryDirectory(dir=cache_folder(), prefix=".opening-") as scratch:
        return cached_copy(unpack(archive, Path(scratch, "bot"), name))


def _key(package: BotPackage) -> str:
    """A source file is kept apart from its program."""
    return hashlib.sha256(f"source {package.digest()}".encode()).hexdigest() if package.language else package.digest()


def _lock(folder: Path, timeout: float = -1) -> FileLock:
    """Lock files cannot be removed safely, so there are 256 of them, shared by all digests."""
    return FileLock(folder.with_name(f"{folder.name[:2]}.lock"), timeout=timeout)


def _is_whole(entry: Path) -> bool:
    """A cleaner of temporary files may have taken some of a bot's."""
    try:
        return all((entry / "bot" / name).exists() for name in json.loads((entry / FILE_LIST).read_bytes()))
    except (OSError, ValueError):
        return False


def _fill(entry: Path, archive: bytes) -> None:
    shutil.rmtree(entry, ignore_errors=True)
    try:
        package = unpack(archive, entry / "bot")
        sources = (from_file(path).digest() for path in package.root.glob(f"{SOURCE_FOLDER}/*") if path.is_file())
        if _key(package) != entry.name and entry.name not in sources:
            raise ArenaError(f"the files that arrived for bot {entry.name[:12]} are not the ones with that digest.")
        (entry / FILE_LIST).write_text(json.dumps(list(package.files())))
    except BaseException:
        shutil.rmtree(entry, ignore_errors=True)
        raise


def _trim(cache: Path) -> None:
    """Removes the bots that were used longest ago until the rest fit, and what killed processes left half done."""
    total = 0
    for used, folder in sorted(((_last_use(path), path) for path in cache.iterdir() if path.is_dir()), reverse=True):
        total += _size(folder)
        if time.time() - used > IN_USE_SECONDS and (total > MAX_CACHE_BYTES or not DIGEST.fullmatch(folder.name)):
            try:
                with _lock(folder, timeout=0):
                    if _last_use(folder) == used:
                        shutil.rmtree(folder, ignore_errors=True)
            except Timeout:
                continue


def _last_use(folder: Path) -> float:
    try:
        return folder.stat().st_mtime
    except FileNotFoundError:
        return 0


def _size(folder: Path) -> int:
    try:
        return sum(path.lstat().st_size + BLOCK_BYTES for path in folder.rglob("*"))
    except FileNotFoundError:
        return 0
