"""A class signs in and uploads from the pages, in the minute before a deadline."""

import json
import random
import re
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Final, NamedTuple

from arena.bench.page_client import Answer, PageClient
from arena.bench.row import Bound
from arena.bench.runs import READER
from arena.bench.server import running_server
from arena.contest import entries, roster, versions
from arena.contest.accounts import Credentials
from arena.contest.rights import LOCAL_USER
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import Database

_TEAM_SIZE: Final = 3
# One in four holds their upload back, and they all send it this long before the deadline.
_LAST_MOMENT_SECONDS: Final = 1.0
# How often a team's page asks for news during a trial.
_POLL_SECONDS: Final = 1.5
_PATIENCE_SECONDS: Final = 900


class _Upload(NamedTuple):
    """`label` is None if it was refused."""

    label: str | None
    sent: float
    answered: float


def bounds(size: float) -> Iterator[Bound]:
    teams, minute = max(2, round(40 * size)), max(5.0, 60 * size)
    rows = "".join(f"{number},Team {number % teams}\n" for number in range(teams * _TEAM_SIZE))
    with tempfile.TemporaryDirectory() as folder:
        db = Database(Path(folder), create=True)
        people = roster.import_list(db, LOCAL_USER, f"id,team\n{rows}", "roster", {}).added
        with running_server(folder) as server, ThreadPoolExecutor(len(people)) as pool:
            deadline, rng = time.time() + minute, random.Random(0)
            entries.set_deadline(db, LOCAL_USER, deadline)
            students = [_Student(server.pages, person, deadline) for person in people]
            visits = [
                pool.submit(student.visit, deadline - rng.uniform(4, minute), number % 4 == 0)
                for number, student in enumerate(students)
            ]
            uploads = [visit.result() for visit in visits]
            while versions.on_trial(db) and time.time() < deadline + _PATIENCE_SECONDS:
                time.sleep(0.5)
            tried = time.time() - deadline
        kept = {version.label: version for version in stored.listed(db) if version.can_play}
        last = {version.owner: version for version in sorted(kept.values(), key=lambda version: version.submitted)}
        miscounted = len(set(last.values()) - set(entries.for_final(db))) + sum(
            not upload.sent <= kept[upload.label].submitted <= min(upload.answered, deadline)
            for upload in uploads
            if upload.label in kept
        )
    waits = [wait for student in students for wait in student.waits]
    rush = f"{len(people)} people in {teams} teams before a deadline"
    yield Bound(f"{rush}: lost", sum(upload.label not in kept for upload in uploads), "uploads", 0)
    yield Bound(f"{rush}: not counted by their arrival", miscounted, "uploads", 0)
    yield Bound(f"{rush}: median wait for a page", 1000 * median(waits), "ms")
    yield Bound(f"{rush}: longest wait for a page", 1000 * max(waits), "ms", 2000)
    yield Bound(f"{rush}: longest wait for an upload", 1000 * max(each.answered - each.sent for each in uploads), "ms")
    yield Bound(f"{rush}: from then until the last trial ends", tried, "s")


class _Student:
    def __init__(self, url: str, person: Credentials, deadline: float) -> None:
        self.waits: list[float] = []
        self._pages = PageClient(url)
        self._person = person
        self._deadline = deadline
        self._cached: set[str] = set()

    def visit(self, arrival: float, holds_back: bool) -> _Upload:
        _sleep_until(arrival)
        self._load("/sign-in")
        began = time.time()
        self._pages.post("/sign-in", link=self._person.link)
        self.waits.append(time.time() - began)
        self._load("/team")
        _sleep_until(self._deadline - _LAST_MOMENT_SECONDS if holds_back else 0)
        sent = time.time()
        answer = self._pages.upload("bot", {"bot.py": f"{READER}# {self._person.person.id}\n".encode()})
        label = "{bot} v{version}".format(**json.loads(answer.text)) if answer.status == 200 else None
        upload = _Upload(label, sent, time.time())
        self._watch()
        return upload

    def _watch(self) -> None:
        """As the page's script does, until its team's trials are over or the deadline is well past."""
        stamp = None
        while stamp is None or time.time() < self._deadline + 2 * _POLL_SECONDS:
            progress = json.loads(self._get("/api/team/progress").text)
            if progress["stamp"] != stamp:
                stamp = progress["stamp"]
                self._get("/team?refresh=1")
            if not progress["busy"]:
                return
            time.sleep(_POLL_SECONDS)

    def _load(self, path: str) -> None:
        """A page, and the scripts and styles that are not in the cache."""
        for asset in sorted(set(re.findall(r'"(/(?:static|editor)/[^"]+)"', self._get(path).text)) - self._cached):
            self._cached.add(asset)
            self._get(asset)

    def _get(self, path: str) -> Answer:
        began = time.time()
        answer = self._pages.get(path)
        self.waits.append(time.time() - began)
        if answer.status != 200:
            raise RuntimeError(f"{path} answered with status {answer.status}.")
        return answer


def _sleep_until(moment: float) -> None:
    time.sleep(max(0.0, moment - time.time()))
