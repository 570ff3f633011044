"""The plan of a tournament on this machine, from the names of its bots."""

from pathlib import Path

from arena.terminal import note, note_build
from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch import running
from arena_tournaments.model.plan import Plan
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tables import standing_of


def plan_of(settings: TournamentSettings, data: Path) -> Plan:
    bots = [local_bots.find_bot(spec) for spec in settings.bots]
    challenger = local_bots.find_bot(settings.challenger) if settings.challenger else None
    settings.check_together()
    seeding = []
    if settings.seeded_by:
        db = Database(data)
        seeding = standing_of(db, tournaments.find(db, settings.seeded_by))
    plan = running.plan_locally(settings, bots, challenger, note_build, seeding, data)
    for event in plan.events:
        if caveat := event.setup.game.caveat:
            note(caveat)
    if plan.sandboxed:
        running.working_sandbox(data)
    return plan
