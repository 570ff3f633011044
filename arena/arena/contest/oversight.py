"""What the staff watch during a course: the teams, what is waiting to be played, the workers and the disk."""

import shutil
from collections import defaultdict
from typing import NamedTuple

from arena.contest import entries, marking, plagiarism, tournaments, versions
from arena.contest.context import Contest
from arena.contest.facts import Copy, TeamLine, Waiting
from arena.contest.rights import VISITOR, Caller
from arena_tournaments.store import challenges, disqualifications, people
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import State

_MOST_CHALLENGES = 1000


class Status(NamedTuple):
    # What keeps the server from playing, if anything does.
    trouble: str
    # Each node's workers.
    nodes: dict[str, int]
    busy_workers: int
    disk_free_bytes: int
    store_bytes: int
    queue: list[Waiting]


def teams(db: Database, caller: Caller) -> tuple[list[TeamLine], list[Copy]]:
    """The entrants' teams, and the uploads that two of them share."""
    copies = plagiarism.identical(db, caller)
    members: dict[str, list[str]] = defaultdict(list)
    for person in (each for each in people.listed(db) if not each.revoked):
        members[person.team].append(person.name)
    entered = {version.owner: version.label for version in entries.of_every_team(db)}
    last = {each.owner: each.renewed for each in stored.listed(db) if each.is_upload and not each.is_hidden}
    extensions, reasons, same = people.extensions(db), disqualifications.reasons(db), plagiarism.same_as(copies)
    lines = [
        TeamLine(
            *(team, members[team], entered.get(team, ""), last.get(team)),
            *(extensions.get(team), reasons.get(team, ""), same.get(team, [])),
        )
        for team in people.entrant_teams(db)
        if members[team] or team in last
    ]
    return lines, copies


def status(contest: Contest, caller: Caller) -> Status:
    caller.staff()
    db, workload = contest.db, contest.workload()
    queue = [Waiting("trial", each.label) for each in versions.on_trial(db) if caller.knows_of(each)]
    queue += [
        Waiting("challenge", f"{each.label} against {each.rival_label}")
        for each in challenges.oldest_unplayed(db, _MOST_CHALLENGES)
    ]
    queue += [
        Waiting("practice" if place.is_open else "mark", f"{place.team} in {place.milestone.name}")
        for place in marking.waiting(db).values()
    ]
    queue += [
        Waiting("tournament", f"{each.name}: {each.matches_played:,} of {each.matches_planned:,} matches")
        for each in tournaments.listed(db, caller)
        if each.state is State.RUNNING and not each.is_endless
    ]
    disk = shutil.disk_usage(db.folder).free, db.size()
    return Status(workload.trouble, dict(workload.nodes), workload.busy_workers, *disk, queue)


def figures(contest: Contest) -> dict[str, tuple[str, float]]:
    """What anyone may know, by name, each with its meaning. No figure moves with a hidden bot or a held-back final."""
    db, workload = contest.db, contest.workload()
    listed = tournaments.listed(db, VISITOR)
    shown = [version for version in stored.listed(db) if not version.is_hidden]
    return {
        "playing": ("1 unless something keeps the server from playing.", not workload.trouble),
        "workers": ("The workers that are up.", sum(workload.nodes.values())),
        "disk_free_bytes": ("The room on the data folder's disk.", shutil.disk_usage(db.folder).free),
        "teams": ("The entrants' teams.", len(people.entrant_teams(db))),
        "teams_entered": ("The teams that have an entry for a final.", len(entries.for_final(db))),
        "submissions": ("The submissions so far.", sum(len(version.submissions) for version in shown)),
        "trials_waiting": ("The versions on trial.", sum(each.state is stored.BotState.TRIAL for each in shown)),
        "challenges_waiting": ("The unplayed challenges.", len(challenges.oldest_unplayed(db, _MOST_CHALLENGES))),
        "bots_dialled_in": ("The bots that are dialled in.", len(contest.connections.connected())),
        "tournaments_running": (
            "Those besides the ladder.",
            sum(e.state is State.RUNNING and not e.is_endless for e in listed),
        ),
        "matches_stored": ("On the ladder and in published tournaments.", sum(each.matches_played for each in listed)),
    }
