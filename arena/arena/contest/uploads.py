"""From a streamed archive to a version on trial. What is refused leaves nothing behind."""

import asyncio
import os
import shutil
import tempfile
import threading
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from arena.contest import accounts, audit, entries, versions
from arena.contest.context import Contest
from arena.contest.names import BotName, valid_name
from arena.contest.refusals import Forbidden, NotNow, OverLimit, TooSlow
from arena.contest.rights import Caller
from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import one_file, pack, unpack
from arena_tournaments.bot_files.limits import MAX_ARCHIVE_BYTES, MIB
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import StoreError
from arena_tournaments.store.people import Person
from arena_tournaments.store.versions import Version

STORED_BYTES_EACH: Final = 4096 * MIB
_AT_ONCE_EACH: Final = 3
_STALL_SECONDS: Final = 60
_HOUR: Final = 3600.0


class Uploads:
    """One serves every front, so that the limits hold across them. Any thread's event loop may use it."""

    def __init__(self, contest: Contest, per_hour: int) -> None:
        self._contest = contest
        self._db = contest.db
        self._per_hour = per_hour
        self._incoming = contest.db.folder / "incoming"
        self._counting = threading.Lock()
        self._begun: dict[str, deque[float]] = defaultdict(deque)
        self._under_way: dict[str, int] = defaultdict(int)
        # An archive is checked in memory, so they are checked one at a time.
        self._checker = ThreadPoolExecutor(1, "uploads")

    def limits(self) -> dict[str, int]:
        return {
            "uploads_per_hour": self._per_hour,
            "stored_bytes_per_owner": STORED_BYTES_EACH,
            "bots_per_owner": versions.MAX_BOTS_EACH,
            "versions_per_owner": versions.MAX_VERSIONS_EACH,
        }

    def clear_leftovers(self) -> None:
        """Removes what a killed server had received but not acknowledged."""
        shutil.rmtree(self._incoming, ignore_errors=True)
        wanted = {self._db.archive(version.digest) for version in stored.listed(self._db)}
        for archive in set(self._db.archive("").parent.glob("*.zip")) - wanted:
            archive.unlink()

    async def receive(
        self,
        caller: Caller,
        name: str,
        chunks: AsyncIterator[bytes],
        began: float | None = None,
        to_archive: Callable[[Path], bytes] = Path.read_bytes,
        hide: bool = False,
    ) -> Version:
        """With an empty `name`, the bot is named by its own files. `to_archive` reads the file of all the chunks.

        An upload counts by when its last chunk came, less the time that we have kept it waiting since it `began`.
        """
        began = began or time.time()
        person = caller.organiser() if hide else caller.signed_in()
        named = caller.own_new_bot(name) if name else None
        await asyncio.to_thread(self._check_before_reading, caller, named, began)
        with self._counted(person), _disk_errors():
            self._incoming.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._incoming) as folder:
                arrived = began + await _save(chunks, Path(folder, "upload"))
                job = self._checker.submit(self._store, caller, named, Path(folder), arrived, to_archive, hide)
                storing = asyncio.wrap_future(job)
                try:
                    return await asyncio.shield(storing)
                finally:
                    # If the caller has hung up, a check that has begun still needs its folder.
                    job.cancel()
                    await asyncio.wait((storing,))
                    self._contest.wake()

    def _check_before_reading(self, caller: Caller, named: BotName | None, began: float) -> None:
        if problem := self._contest.sandbox_problem:
            remedy = "The organiser can mend that, or start the server with --no-sandbox."
            raise NotNow(f"Uploads are refused. {problem} {remedy}")
        entries.submission(self._db, caller, began)
        if named:
            if named.version is not None:
                raise ArenaError(f"The server numbers the versions. Name the bot with no @: {named.name}.")
            accounts.find_team(self._db, named.owner)
            versions.check_allowance(self._db, named)

    @contextmanager
    def _counted(self, person: Person) -> Iterator[None]:
        """Holds a team to its uploads an hour, and a person to theirs at once. A refused archive counts too."""
        with self._counting:
            begun, now = self._begun[person.team], time.monotonic()
            while begun and begun[0] < now - _HOUR:
                begun.popleft()
            if len(begun) >= self._per_hour and not person.organiser:
                minutes = (begun[0] + _HOUR - now) // 60 + 1
                raise OverLimit(f"The limit is {self._per_hour} uploads an hour. Try again in {minutes:.0f} min.")
            if self._under_way[person.id] >= _AT_ONCE_EACH:
                raise OverLimit(f"The limit is {_AT_ONCE_EACH} uploads at once.")
            begun.append(now)
            self._under_way[person.id] += 1
        try:
            yield
        finally:
            with self._counting:
                self._under_way[person.id] -= 1

    def _store(
        self,
        caller: Caller,
        named: BotName | None,
        folder: Path,
        arrived: float,
        to_archive: Callable[[Path], bytes],
        hide: bool,
    ) -> Version:
        submission = entries.submission(self._db, caller, arrived)
        package = unpack(to_archive(folder / "upload"), folder / "bot", "bot")
        one_file.check_buildable(package)
        if package.settings.requirements and not self._contest.allows_requirements:
            raise ArenaError(
                "This server installs no `requirements`. Take them out of bot.toml, "
                "or ask the organiser to start it with --allow-requirements."
            )
        name = named or BotName(caller.signed_in().team, valid_name(package.name, "a bot"))
        if not caller.is_organiser and stored.is_hidden(self._db, name.bot):
            raise Forbidden(f"Only the organiser may submit a bot named {name.name}.")
        digest = package.digest()
        archive = self._db.archive(digest)
        if is_new := not archive.exists():
            content = pack(package)
            self._check_quota(name.owner, len(content))
            _write_durably(content, folder / "packed", archive)
        try:
            with self._db.transaction():
                version = versions.add_upload(self._db, name, digest, package.games, submission, hide)
                audit.record(self._db, caller, "submitted", name.owner, detail=version.label)
            return version
        except ArenaError:
            if is_new:
                archive.unlink()
            raise

    def _check_quota(self, owner: str, more: int) -> None:
        digests = {version.digest for version in stored.of_owner(self._db, owner) if version.has_files}
        if more + sum(self._db.archive(digest).stat().st_size for digest in digests) > STORED_BYTES_EACH:
            message = f"{owner}'s uploads would take over {STORED_BYTES_EACH // MIB:,} MiB, which is the limit."
            raise OverLimit(message)


async def _save(chunks: AsyncIterator[bytes], path: Path) -> float:
    """Gives the seconds until the last chunk had come."""
    began = time.monotonic()
    with path.open("wb") as file:
        while True:
            try:
                chunk = await asyncio.wait_for(anext(chunks), _STALL_SECONDS)
            except StopAsyncIteration:
                return time.monotonic() - began
            except TimeoutError:
                raise TooSlow("The upload stalled for a minute.") from None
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
