"""Milestones on the pages: the staff's lists, grades and forms, and a team's matches."""

import json

from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from arena.contest import grades, milestones
from arena.contest.spreadsheets import DEFAULT_POINTS, Layout, grades_csv
from arena.web import forms
from arena.web.sessions import PRIVATE, Visit, Visits
from arena.web.staff_routes import as_download, button
from arena_engine.errors import ArenaError


def milestone_routes(visits: Visits) -> list[Route]:
    return [
        visits.get("/staff/milestones", _list),
        visits.post("/staff/milestones", forms.Milestone, button(_add, "/milestones")),
        visits.post("/staff/milestones/remove", forms.Named, button(_remove, "/milestones")),
        visits.get("/staff/milestone", _standings),
        visits.get("/staff/milestone/grades.csv", _grades),
        visits.get_freely("/team/milestone/records.jsonl", _records),
        visits.get_freely("/team/milestone/log.txt", _log),
    ]


def _list(visit: Visit) -> Response:
    contest, caller = visit.running.contest, visit.caller
    return visit.page(
        "staff_milestones",
        milestones=[
            (each, grades.of_milestone(visit.db, caller, each.name)) for each in milestones.listed(visit.db, caller)
        ],
        notice=visit.notice(),
        setups=contest.setups,
        opponents=milestones.opponents(contest, caller) if caller.is_organiser else [],
        deals=milestones.DEFAULT_DEALS,
        most_deals=milestones.MAX_DEALS,
    )


def _add(visit: Visit, form: forms.Milestone) -> str:
    if (due := form.moment()) is None:
        raise ArenaError("A milestone has to be due at some time.")
    name, game, against = (form.data[field] or "" for field in ("name", "game", "against"))
    target = round((form.score.data or 0) / 100, 8)
    added = milestones.add(visit.running.contest, visit.caller, name, game, against, target, due, form.deals.data or 0)
    return f"{added.name} is set, and every team's page shows it."


def _remove(visit: Visit, form: forms.Named) -> str:
    milestones.remove(visit.db, visit.caller, name := form.name.data or "")
    return f"{name} is removed."


def _standings(visit: Visit) -> Response:
    standings = grades.of_milestone(visit.db, visit.caller, name := visit.query("name"))
    id = milestones.find(visit.db, name).id
    milestone = next(each for each in milestones.listed(visit.db, visit.caller) if each.id == id)
    return visit.page("staff_milestone", notice=None, milestone=milestone, standings=standings, points=DEFAULT_POINTS)


def _grades(visit: Visit) -> Response:
    rows = grades.of_people(visit.db, visit.caller, visit.query("name"))
    name = milestones.find(visit.db, visit.query("name")).name
    try:
        layout, points = Layout(visit.query("layout") or Layout.PLAIN), float(visit.query("points") or DEFAULT_POINTS)
    except ValueError:
        raise ArenaError(f"The layout is one of {', '.join(Layout)}, and the points are a number.") from None
    text = grades_csv(name, rows, layout, points, bool(visit.query("partial")))
    return Response(text, headers=as_download(f"{name}-{layout}.csv"), media_type="text/csv")


def _attempt(visit: Visit) -> grades.AttemptReport:
    return grades.attempt(
        visit.db, visit.caller, visit.query("name"), visit.query("team"), bool(visit.query("practice"))
    )


def _records(visit: Visit) -> Response:
    lines = (json.dumps(record) + "\n" for record in _attempt(visit).records)
    return StreamingResponse(lines, headers=as_download(f"{visit.query('name')}.jsonl"), media_type="application/jsonl")


def _log(visit: Visit) -> Response:
    return PlainTextResponse(_attempt(visit).output or "It printed nothing.\n", headers=PRIVATE)
