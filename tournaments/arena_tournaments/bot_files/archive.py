"""A bot as one string of bytes, and back."""

import io
import os
import shutil
import stat
import tempfile
import time
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.bot_files.bot import NEEDS_BOT_FILE, BotPackage, from_folder, unreadable
from arena_tournaments.bot_files.entries import CHUNK, DAMAGE, Entry, list_entries
from arena_tournaments.bot_files.languages import language_of
from arena_tournaments.bot_files.limits import MAX_DEPTH, MAX_FILES, MAX_LISTING_SECONDS, MIB, check_sizes
from arena_tournaments.bot_files.selection import Selection, is_junk
from arena_tournaments.bot_files.settings import is_bot_file, read_settings

# Archives often lose the run bit, so every file has it. Others may read because the sandbox can be another user.
MODE: Final = 0o755


def pack(package: BotPackage) -> bytes:
    """A zip of the bot's files. It depends on their names and contents alone."""
    buffer = io.BytesIO()
    try:
        files = package.files()
        try:
            check_sizes({name: path.stat().st_size for name, path in files.items()})
        except ArenaError as error:
            raise ArenaError(f"{package.name}: {error}") from None
        with zipfile.ZipFile(buffer, "w") as writer:
            for name, path in files.items():
                member = zipfile.ZipInfo(name)
                member.create_system = 3  # Unix, wherever it is packed
                member.external_attr = (stat.S_IFREG | MODE) << 16
                writer.writestr(member, path.read_bytes(), zipfile.ZIP_DEFLATED)
    except OSError as error:
        raise unreadable(error) from None
    return buffer.getvalue()


def unpack(archive: bytes, folder: Path, name: str | None = None) -> BotPackage:
    """Unpacks a zip or a tar.gz as `folder`, which must be new or empty. A refused archive leaves nothing behind.

    A bot that does not name itself is named after the folder around its files, or `name`, or `folder`.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=folder.parent) as scratch:
        staged = Path(scratch, "bot")
        try:
            wrapper, entries = _unwrap(list_entries(archive))
            kept = _select(entries, Path(scratch))
            _check(kept)
            for entry in kept:
                _write(entry, staged)
        except ArenaError as error:
            raise ArenaError(str(error).replace(f"{scratch}/", "")) from None
        except DAMAGE as error:
            raise ArenaError(f"the archive is damaged ({quoted(str(error))}). Pack it again.") from None
        staged.rename(folder)
    return from_folder(folder, wrapper or name or folder.name)


def _unwrap(entries: list[Entry]) -> tuple[str | None, list[Entry]]:
    """Takes off the folders that are around everything. Gives the innermost one's name too."""
    paths = [entry.parts for entry in entries if entry.parts and not is_junk(entry.parts)]
    if not paths:
        raise ArenaError("the archive holds no files.")
    depth = 0
    while depth < MAX_DEPTH and all(len(path) > depth + 1 and path[depth] == paths[0][depth] for path in paths):
        depth += 1
    around = paths[0][:depth]
    inside = [entry for entry in entries if entry.parts[:depth] == around and len(entry.parts) > depth]
    name = around[-1][:64] if around and around[-1].isprintable() else None
    return name, [replace(entry, parts=entry.parts[depth:]) for entry in inside]


def _select(entries: list[Entry], scratch: Path) -> list[Entry]:
    bot_files = [entry for entry in entries if len(entry.parts) == 1 and is_bot_file(entry.parts[0])]
    if not bot_files:
        kept = [entry for entry in entries if not is_junk(entry.parts)]
        _check(kept)
        if len(kept) == 1 and language_of(kept[0].parts[0]) and len(kept[0].parts) == 1:
            return kept
        raise ArenaError(NEEDS_BOT_FILE)
    if len(bot_files) > 1:
        raise ArenaError("bot.toml is in the archive twice.")
    _check(bot_files)
    if bot_files[0].size > MIB:
        raise ArenaError("bot.toml is over the limit of 1 MiB.")
    selection = Selection(read_settings(_write(bot_files[0], scratch)))
    selection.notice(entry.parts for entry in entries)
    deadline = time.thread_time() + MAX_LISTING_SECONDS
    kept = []
    for entry in entries:
        if time.thread_time() > deadline:
            raise ArenaError(f"`include` and `exclude` take over {MAX_LISTING_SECONDS} s to apply. Use fewer patterns.")
        if selection.keeps(entry.parts):
            kept.append(entry)
    return kept


def _check(entries: list[Entry]) -> None:
    sizes: dict[str, int] = {}
    for entry in entries:
        path = "/".join(entry.parts)
        if entry.flaw:
            raise ArenaError(f"{quoted(path)} is {entry.flaw}. An archive may hold only plain files and folders.")
        if path in sizes:
            raise ArenaError(f"{quoted(path)} is in the archive twice.")
        sizes[path] = entry.size
    check_sizes(sizes)
    folders = {entry.parts[:depth] for entry in entries for depth in range(1, len(entry.parts))}
    if len(folders) > MAX_FILES:
        raise ArenaError(f"the bot has {len(folders):,} folders; the limit is {MAX_FILES:,}.")
    for entry in entries:
        if entry.parts in folders:
            raise ArenaError(f"{quoted('/'.join(entry.parts))} is in the archive as both a file and a folder.")


def _write(entry: Entry, root: Path) -> Path:
    for depth in range(len(entry.parts)):
        if not (folder := root.joinpath(*entry.parts[:depth])).exists():
            folder.mkdir()
            folder.chmod(MODE)
    path = root.joinpath(*entry.parts)
    source = entry.open()
    assert source is not None, "only plain files are written"
    # Both readers stop at the size that the entry declared, which has been checked.
    with source, path.open("xb") as target:
        shutil.copyfileobj(source, target, CHUNK)
    path.chmod(MODE)
    return path


def check_holds_no_key(package: BotPackage) -> None:
    """An upload is kept for good, and organisers can read it. Local endpoints take short keys, which are no secret."""
    key = os.environ.get("OPENAI_API_KEY", "").strip().encode()
    for name, path in package.files().items() if len(key) >= 16 else ():
        if key in path.read_bytes():
            raise ArenaError(f"{quoted(name)} holds the key in OPENAI_API_KEY. Take it out, or exclude the file.")
