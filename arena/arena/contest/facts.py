"""What the contest tells of a course, as flat rows. Their fields are the messages' own, and the keys of `--json`."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    OPEN = "open"
    MARKING = "marking"
    PASSED = "passed"
    FAILED = "failed"
    NO_ENTRY = "no entry"
    DISQUALIFIED = "disqualified"


class Standing(NamedTuple):
    """One team at one milestone. Scores are shares, from 0 to 1, and times are in seconds since 1970."""

    milestone: str
    game: str
    # Empty for a hidden bot, to all but the organiser.
    against: str
    target: float
    deals: int
    team: str
    due: float
    status: str
    bot: str = ""
    submitted: float | None = None
    score: float | None = None
    error: float | None = None
    faults: int = 0
    opponent_faults: int = 0
    practice_score: float | None = None
    practice_error: float | None = None
    practice_faults: int = 0


class Grade(NamedTuple):
    """One person at one milestone."""

    id: str
    name: str
    email: str
    team: str
    status: str
    # Set once there is a mark.
    score: float | None
    error: float | None
    target: float
    # Whether the target lies within the error of the score.
    close: bool
    bot: str
    submitted: float | None
    due: float
    faults: int
    opponent_faults: int


class TeamLine(NamedTuple):
    team: str
    members: Sequence[str]
    # The version that a final would enter. Empty if the team has not entered.
    entry: str
    last_submitted: float | None
    extension: float | None
    # The reason, or empty.
    disqualified: str
    # The other teams that have uploaded the same code.
    same_as: Sequence[str]


class Copy(NamedTuple):
    """One of some identical uploads, which have the same `group`."""

    group: int
    team: str
    bot: str
    submitted: float


class Waiting(NamedTuple):
    """Something that the server is playing, or has yet to."""

    kind: str
    what: str


class Suspect(NamedTuple):
    game: str
    team: str
    helper: str
    deals: int
    score: float
    expected: float
    # That luck alone would give any of the tested pairs such a gain.
    chance: float


class Erasure(NamedTuple):
    # What the audit log now calls the person.
    alias: str
    team: str
    removed_code: bool
    # The new names of the teams and bots that were named after them.
    renamed: Sequence[str]
    # The versions that stay with a team, and whose files name them.
    still_named_in: Sequence[str]
