"""From a streamed archive to a version on trial. What is refused leaves nothing behind."""

import asyncio
import os
import shutil
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

import grpc

from arena.server import finals, registry
from arena.server.accounts import Account, valid_name
from arena.server.errors import Refusal
from arena.server.registry import Reference, Version
from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import pack, unpack
from arena_tournaments.bot_files.limits import MAX_ARCHIVE_BYTES, MIB
from arena_tournaments.store.database import Database, StoreError

STORED_BYTES_EACH: Final = 4096 * MIB
_AT_ONCE_EACH: Final = 3
_STALL_SECONDS: Final = 60
_HOUR: Final = 3600.0


class Uploads:
    def __init__(self, db: Database, per_hour: int) -> None:
        self._db = db
        self._per_hour = per_hour
        self._incoming = db.folder / "incoming"
        self._begun: dict[str, deque[float]] = defaultdict(deque)
        self._under_way: dict[str, int] = defaultdict(int)
        # An archive is checked in memory, so they are checked one at a time.
        self._checking = asyncio.Lock()

    def clear_leftovers(self) -> None:
        """Removes what a killed server had received but not acknowledged."""
        shutil.rmtree(self._incoming, ignore_errors=True)
        wanted = {self._db.archive(version.digest) for version in registry.versions(self._db)}
        for archive in set(self._db.archive("").parent.glob("*.zip")) - wanted:
            archive.unlink()

    async def receive(self, account: Account, named: Reference | None, chunks: AsyncIterator[bytes]) -> Version:
        with self._turn(account), _disk_errors():
            self._incoming.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._incoming) as folder:
                await _save(chunks, Path(folder, "upload"))
                if not account.organiser:
                    await asyncio.to_thread(finals.check_open, self._db)
                async with self._checking:
                    storing = asyncio.ensure_future(asyncio.to_thread(self._store, account, named, Path(folder)))
                    try:
                        return await asyncio.shield(storing)
                    finally:
                        # If the caller hangs up, the thread still needs its folder.
                        await asyncio.wait((storing,))

    @contextmanager
    def _turn(self, account: Account) -> Iterator[None]:
        """Refused uploads count towards the rate too."""
        begun, now = self._begun[account.name], time.monotonic()
        while begun and begun[0] < now - _HOUR:
            begun.popleft()
        if len(begun) >= self._per_hour and not account.organiser:
            minutes = (begun[0] + _HOUR - now) // 60 + 1
            message = f"The limit is {self._per_hour} uploads an hour. Try again in {minutes:.0f} min."
            raise Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, message)
        if self._under_way[account.name] >= _AT_ONCE_EACH:
            raise Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, f"The limit is {_AT_ONCE_EACH} uploads at once.")
        begun.append(now)
        self._under_way[account.name] += 1
        try:
            yield
        finally:
            self._under_way[account.name] -= 1

    def _store(self, account: Account, named: Reference | None, folder: Path) -> Version:
        package = unpack((folder / "upload").read_bytes(), folder / "bot", "bot")
        reference = named or Reference(account.name, valid_name(package.name, "a bot"), None)
        digest = package.digest()
        archive = self._db.archive(digest)
        if is_new := not archive.exists():
            content = pack(package)
            self._check_quota(reference.owner, len(content))
            _write_durably(content, folder / "packed", archive)
        try:
            return registry.add_upload(self._db, reference, digest, package.games)
        except ArenaError:
            if is_new:
                archive.unlink()
            raise

    def _check_quota(self, owner: str, more: int) -> None:
        digests = {version.digest for version in registry.versions(self._db, "owner = ? AND kind = 'upload'", owner)}
        if more + sum(self._db.archive(digest).stat().st_size for digest in digests) > STORED_BYTES_EACH:
            message = f"{owner}'s uploads would take over {STORED_BYTES_EACH // MIB:,} MiB, which is the limit."
            raise Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, message)


async def _save(chunks: AsyncIterator[bytes], path: Path) -> None:
    with path.open("wb") as file:
        while True:
            try:
                chunk = await asyncio.wait_for(anext(chunks), _STALL_SECONDS)
            except StopAsyncIteration:
                return
            except TimeoutError:
                raise Refusal(grpc.StatusCode.DEADLINE_EXCEEDED, "The upload stalled for a minute.") from None
            if file.tell() + len(chunk) > MAX_ARCHIVE_BYTES:
                raise ArenaError(f"The archive is over the limit of {MAX_ARCHIVE_BYTES // MIB} MiB.")
            file.write(chunk)


def _write_durably(content: bytes, scratch: Path, path: Path) -> None:
    with scratch.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    path.parent.mkdir(exist_ok=True)
    scratch.rename(path)
    for folder in (path.parent, path.parent.parent):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"The server could not store the upload: {error.strerror}. Tell the organiser.") from None
