"""The staff's pages for people: the class list, one person's team, role and link, and erasing them."""

from base64 import b64encode
from collections.abc import Callable

from starlette.datastructures import UploadFile
from starlette.responses import Response
from starlette.routing import Route

from arena.contest import accounts, erasure, joining, roster, signing_in
from arena.contest.accounts import Credentials
from arena.contest.spreadsheets import links_csv
from arena.web import forms
from arena.web.sessions import MAX_FORM_BYTES, Visit, Visits
from arena.web.staff_routes import button
from arena.wording import describe_erasure
from arena_engine.errors import ArenaError
from arena_tournaments.readers.roster import MAX_BYTES
from arena_tournaments.readers.text import decode_text
from arena_tournaments.store.people import Role


def people_routes(visits: Visits) -> list[Route]:
    actions: dict[str, Callable[[Visit, forms.ForPerson], str | Response]]
    actions = {"add": _add, "move": _move, "role": _set_role, "link": _new_link, "remove": _remove, "erase": _erase}
    return [
        visits.get("/staff/people", _people),
        visits.get("/staff/person", _person),
        visits.post("/staff/people/import", forms.ClassList, button(_import, "/people"), MAX_BYTES + MAX_FORM_BYTES),
        visits.post("/staff/people/joining", forms.Joining, button(_set_joining, "/people")),
        *(
            visits.post(f"/staff/people/{name}", forms.ForPerson, button(act, "/people"))
            for name, act in actions.items()
        ),
    ]


def _people(visit: Visit) -> Response:
    visit.caller.staff()
    everyone = roster.listed(visit.db, visit.caller)
    return visit.page(
        "staff_people", notice=visit.notice(), people=everyone, roles=Role, is_open=joining.is_open(visit.db)
    )


def _person(visit: Visit) -> Response:
    visit.caller.organiser()
    teams = sorted({each.team for each in roster.listed(visit.db, visit.caller)})
    return visit.page(
        "staff_person", notice=None, who=accounts.find(visit.db, visit.query("id")), teams=teams, roles=Role
    )


def _import(visit: Visit, form: forms.ClassList) -> Response:
    if not isinstance(file := form.file.data, UploadFile) or not file.filename:
        raise ArenaError("Choose the file of the class list.")
    text = decode_text(file.file.read(), file.filename)
    done = roster.import_list(visit.db, visit.caller, text, file.filename, {}, form.remove_missing.data)
    # The server keeps only hashes, so the one copy of the links goes inside the page.
    links = f"data:text/csv;base64,{b64encode(links_csv(done.added).encode()).decode()}"
    return visit.page("staff_imported", notice=None, done=done, removed=form.remove_missing.data, download=links)


def _set_joining(visit: Visit, form: forms.Joining) -> str | Response:
    if link := joining.set_open(visit.db, visit.caller, form.open.data):
        return visit.page("staff_secrets", notice=None, heading="The join link", secrets={"Publish this link": link})
    return "Nobody can join by a link."


def _add(visit: Visit, form: forms.ForPerson) -> Response:
    return _show(
        visit, roster.add(visit.db, visit.caller, form.person.data or "", roster.role_named(form.role.data or ""))
    )


def _new_link(visit: Visit, form: forms.ForPerson) -> Response:
    visit.caller.organiser()
    return _show(visit, signing_in.replace_link(visit.db, visit.caller, form.person.data or ""))


def _show(visit: Visit, given: Credentials) -> Response:
    secrets = {"Their sign-in link": given.link, "Their token, for a terminal": given.token}
    return visit.page("staff_secrets", notice=None, heading=given.person.name, secrets=secrets)


def _move(visit: Visit, form: forms.ForPerson) -> str:
    person = roster.move(visit.db, visit.caller, form.person.data or "", form.team.data or "")
    return f"{person.name} is in {person.team}."


def _set_role(visit: Visit, form: forms.ForPerson) -> str:
    person = roster.set_role(visit.db, visit.caller, form.person.data or "", roster.role_named(form.role.data or ""))
    return f"{person.name} is an {person.role}."


def _remove(visit: Visit, form: forms.ForPerson) -> str:
    return f"{roster.remove(visit.db, visit.caller, form.person.data or '').name} is removed."


def _erase(visit: Visit, form: forms.ForPerson) -> str:
    return describe_erasure(*erasure.erase(visit.db, visit.caller, form.person.data or "", visit.running.contest.wake))
