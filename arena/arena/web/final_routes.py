"""The organiser's page for finals: its plan first, then starting, cancelling and publishing it."""

from typing import Any

from starlette.responses import Response
from starlette.routing import Route

from arena.contest import entries, oversight, tournaments
from arena.web import forms
from arena.web.sessions import Visit, Visits
from arena.web.staff_routes import button
from arena_engine.errors import ArenaError
from arena_tournaments.model.settings import SCHEDULES
from arena_tournaments.store.database import StoreError


def final_routes(visits: Visits) -> list[Route]:
    return [
        visits.get("/staff/finals", lambda visit: _page(visit, visit.form(forms.Final))),
        visits.post("/staff/finals/plan", forms.Final, _plan),
        visits.post("/staff/finals", forms.Final, button(_start, "/finals")),
        visits.post("/staff/finals/cancel", forms.Named, button(_cancel, "/finals")),
        visits.post("/staff/finals/publish", forms.Named, button(_publish, "/finals")),
    ]


def _page(visit: Visit, form: forms.Final, trouble: str = "") -> Response:
    visit.caller.organiser()
    return visit.page(
        "staff_finals",
        400 if trouble else 200,
        notice=[trouble, True] if trouble else visit.notice(),
        form=form,
        tournaments=tournaments.listed(visit.db, visit.caller),
        setups=visit.running.contest.setups,
        schedules=SCHEDULES,
    )


def _settings(visit: Visit, form: forms.Final) -> dict[str, Any]:
    """The games that are ticked keep the ladder's options."""
    ticked = [each for each in visit.running.contest.setups if each.game.id in (form.games.data or ())]
    options = {name: value for setup in ticked for name, value in setup.options.items()}
    return {**form.filled(), "entrants": True, "options": options}


def _plan(visit: Visit, form: forms.Final) -> Response:
    visit.caller.organiser()
    try:
        estimate, bots = tournaments.preview(visit.running.contest, visit.caller, _settings(visit, form))
    except StoreError:
        raise
    except ArenaError as error:
        return _page(visit, form, str(error))
    return visit.page(
        "staff_plan",
        notice=None,
        settings=form.filled(),
        estimate=estimate,
        bots=bots,
        teams=oversight.teams(visit.db, visit.caller)[0],
        is_open=not entries.has_passed(visit.db),
    )


def _start(visit: Visit, form: forms.Final) -> str:
    return f"{tournaments.start(visit.running.contest, visit.caller, _settings(visit, form)).name} has begun."


def _cancel(visit: Visit, form: forms.Named) -> str:
    return f"{tournaments.cancel(visit.running.contest, visit.caller, form.name.data or '').name} is over."


def _publish(visit: Visit, form: forms.Named) -> str:
    tournament = tournaments.publish(visit.db, visit.caller, form.name.data or "", form.undo.data)
    return f"Only organisers can see {tournament.name}." if tournament.held_back else f"{tournament.name} is published."
