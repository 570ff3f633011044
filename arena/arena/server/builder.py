"""Builds uploaded source files, on threads of its own, so that play goes on meanwhile.

A version is built when the data folder has no program of it. So a restart, a restored backup and a failure of the
machine all have one remedy: look again.
"""

import logging
import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Final

from arena.contest import versions
from arena_tournaments.bot_files import one_file, unpack
from arena_tournaments.bot_files.compiling import BuildFailed, Compiler
from arena_tournaments.bot_files.shipping import awaits_build, kept_program
from arena_tournaments.model.cache_folder import cache_folder
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.sandbox.machine import usable_cores, usable_memory
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.versions import BotState, Version

_FIRST_RETRY_SECONDS: Final = 2.0
_LAST_RETRY_SECONDS: Final = 60.0
log = logging.getLogger("arena")


class Builder:
    """Only the job runner's thread calls it."""

    def __init__(self, db: Database, sandbox: Sandbox | None, wake: Callable[[], None]) -> None:
        self._db = db
        self._wake = wake
        self._compiler = Compiler(sandbox)
        # At least three, so that a build which runs to its limit holds up no other.
        self._lanes = max(3, min(usable_cores(), usable_memory() // (4 * self._compiler.limits.memory)))
        self._threads = ThreadPoolExecutor(self._lanes, "builder")
        self._building: dict[Version, Future[None]] = {}
        # By digest: those that need no build; why a build failed; and how long and until when it rests.
        self._ready: set[str] = set()
        self._troubles: dict[str, str] = {}
        self._pauses: dict[str, tuple[float, float]] = {}
        self._threads.submit(one_file.available)

    def stop(self) -> None:
        self._compiler.stop.set()
        self._threads.shutdown(cancel_futures=True)

    def ready_for_trial(self) -> list[Version]:
        """Begins the builds that are due. Gives the versions on trial that can be tried, oldest first."""
        for version in [version for version, build in self._building.items() if build.done()]:
            self._conclude(version, self._building.pop(version))
        uploads = [version for version in stored.listed(self._db) if version.is_upload]
        self._remove_unwanted_programs({version.digest for version in uploads})
        wanted = [
            each for each in uploads if (each.is_live or each.can_play or each.has_passed) and self._awaits_build(each)
        ]
        self._troubles = {each.digest: self._troubles[each.digest] for each in wanted if each.digest in self._troubles}
        # Replaced versions come last: they are built again only in case someone names one.
        for version in sorted(wanted, key=lambda version: not version.is_live):
            # An owner has one build at a time, so that many uploads take no more of the machine than one.
            is_blocked = any(each.owner == version.owner or each.digest == version.digest for each in self._building)
            is_due = time.monotonic() >= self._pauses.get(version.digest, (0, 0))[1]
            if is_due and not is_blocked and len(self._building) < self._lanes:
                self._building[version] = self._threads.submit(self._build, self._db.archive(version.digest))
                self._building[version].add_done_callback(lambda _: self._wake())
        waiting = {version.digest for version in wanted}
        return [each for each in uploads if each.state is BotState.TRIAL and each.digest not in waiting]

    def _awaits_build(self, version: Version) -> bool:
        if version.digest in self._ready:
            return False
        # An archive that cannot be read is for its trial or its matches to report.
        with suppress(Exception):
            if awaits_build(version.entrant(self._db)):
                return True
        if not kept_program(self._db.archive(version.digest)).exists():
            self._ready.add(version.digest)
        return False

    def _build(self, archive: Path) -> None:
        with tempfile.TemporaryDirectory(prefix=".building-", dir=cache_folder()) as scratch:
            program = self._compiler.build(unpack(archive.read_bytes(), Path(scratch, "bot")))
        target = kept_program(archive)
        target.parent.mkdir(exist_ok=True)
        with target.with_suffix(".part").open("wb") as file:
            file.write(program)
            file.flush()
            os.fsync(file.fileno())
        os.replace(file.name, target)

    def _conclude(self, version: Version, build: Future[None]) -> None:
        error = build.exception()
        if isinstance(error, BuildFailed) and version.state is BotState.TRIAL:
            try:
                versions.end_trial(self._db, version, version.games, f"build failed: {error}", error.output)
                log.info("%s is rejected: it does not build.", version.label)
                error = None
            except StoreError as failure:
                error = failure
        if error is None:
            self._troubles.pop(version.digest, None)
            self._pauses.pop(version.digest, None)
            return
        trouble = f"{version.label} waits for its build: {error}"
        if self._troubles.get(version.digest) != trouble:
            is_bug = not isinstance(error, HostFailure | BuildFailed | OSError | StoreError)
            log.error("%s", trouble, exc_info=error if is_bug else None)
        self._troubles[version.digest] = trouble
        pause = min(_LAST_RETRY_SECONDS, max(_FIRST_RETRY_SECONDS, 2 * self._pauses.get(version.digest, (0, 0))[0]))
        self._pauses[version.digest] = (pause, time.monotonic() + pause)

    def _remove_unwanted_programs(self, digests: set[str]) -> None:
        with suppress(OSError):
            for program in kept_program(self._db.archive("")).parent.iterdir():
                if program.stem not in digests:
                    program.unlink()
