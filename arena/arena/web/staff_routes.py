"""The staff's pages for the contest as a whole: its state, deadlines and settings, its teams, and the audit log."""

from collections.abc import Callable, Iterator
from typing import IO, Final
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from arena.contest import audit, deadlines, disputes, entries, milestones, oversight, plagiarism, settings, tournaments
from arena.contest.refusals import Forbidden, NotSignedIn
from arena.web import forms
from arena.web.sessions import LINKS, PRIVATE, AnyForm, Visit, Visits
from arena.wording import describe_extension
from arena_engine.errors import ArenaError
from arena_tournaments.store.database import StoreError

_CHUNK_BYTES: Final = 1 << 20
# A browser may send each byte of the front page's text as three.
_MAX_SETTINGS_BYTES: Final = 4 * settings.MAX_ABOUT_BYTES


def staff_routes(visits: Visits) -> list[Route]:
    return [
        visits.get("/staff", _overview),
        visits.post("/staff/deadline", forms.Timed, button(_set_deadline, "")),
        visits.post("/staff/extensions", forms.Extension, button(_extend, "")),
        visits.post("/staff/settings", forms.Settings, button(_change_settings, ""), _MAX_SETTINGS_BYTES),
        visits.get("/staff/teams", _teams),
        visits.post("/staff/disqualifications", forms.Disqualification, button(_disqualify, "/teams")),
        visits.get_freely("/staff/entries.zip", _entries),
        visits.get_freely("/staff/collusion", _collusion),
        visits.get("/staff/audit", _audit),
    ]


def button(act: Callable[[Visit, AnyForm], str | Response], page: str) -> Callable[[Visit, AnyForm], Response]:
    """What `act` says, or a refusal that the staff can do something about, is shown on that page of theirs."""

    def answer(visit: Visit, form: AnyForm) -> Response:
        visit.caller.staff()
        try:
            done = act(visit, form)
        except (NotSignedIn, Forbidden, StoreError):
            raise
        except ArenaError as error:
            return visit.tell(str(error), LINKS.staff(page), is_trouble=True)
        visit.running.contest.wake()
        return visit.tell(done, LINKS.staff(page)) if isinstance(done, str) else done

    return answer


def as_download(name: str) -> dict[str, str]:
    return {**PRIVATE, "Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}"}


def _overview(visit: Visit) -> Response:
    db, caller = visit.db, visit.caller
    return visit.page(
        "staff",
        notice=visit.notice(),
        machine=oversight.status(visit.running.contest, caller),
        teams=oversight.teams(db, caller)[0],
        deadline=entries.deadline(db),
        milestones=milestones.listed(db, caller),
        extensions=deadlines.extensions(db, caller),
        settings=settings.read(db),
        own_url=settings.given_url(db),
    )


def _set_deadline(visit: Visit, form: forms.Timed) -> str:
    entries.set_deadline(visit.db, visit.caller, when := form.moment())
    return "Submissions stay open." if when is None else f"Submissions close at {audit.in_utc(when)}."


def _extend(visit: Visit, form: forms.Extension) -> str:
    when, team, milestone = form.moment(), form.team.data or "", form.milestone.data or ""
    moved = deadlines.move(visit.db, visit.caller, when, team, milestone, final=not milestone)
    until = "" if when is None else audit.in_utc(when)
    return describe_extension(team, moved.milestones, moved.final, until, moved.deals_were_read)


def _change_settings(visit: Visit, form: forms.Settings) -> str:
    about = (form.about.data or "").replace("\r\n", "\n")
    settings.change(visit.db, visit.caller, about, form.url.data or "", form.practice.data, form.team_size.data)
    return "The settings are saved."


def _teams(visit: Visit) -> Response:
    teams, copies = oversight.teams(visit.db, visit.caller)
    played = tournaments.listed(visit.db, visit.caller)
    return visit.page("staff_teams", notice=visit.notice(), teams=teams, copies=copies, tournaments=played)


def _disqualify(visit: Visit, form: forms.Disqualification) -> str:
    team, undo = form.team.data or "", form.undo.data
    disputes.disqualify(visit.db, visit.caller, team, form.reason.data or "", undo)
    return f"{team} is back in." if undo else f"{team} is disqualified, and the tables leave out its matches."


def _entries(visit: Visit) -> Response:
    archive = plagiarism.entries_archive(visit.db, visit.caller, milestone := visit.query("milestone"))
    headers = as_download(f"entries-{milestone}.zip" if milestone else "entries.zip")
    return StreamingResponse(_chunks(archive), headers=headers, media_type="application/zip")


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _collusion(visit: Visit) -> Response:
    report = disputes.collusion(visit.db, visit.caller, name := visit.query("name"))
    return visit.page("staff_collusion", notice=None, name=name or "the ladder", report=report)


def _audit(visit: Visit) -> Response:
    lines = audit.lines(visit.db, visit.caller, visit.whole_number("before"), team := visit.query("team"))
    older = lines[-1].id if len(lines) == audit.LINES_PER_PAGE else None
    return visit.page("staff_audit", notice=None, lines=lines, team=team, older=older)
