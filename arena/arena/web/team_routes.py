"""The front page, and a team's own pages: its editor, versions and challenges, and the buttons on them."""

import hashlib
import textwrap
from collections.abc import Callable
from importlib.metadata import distribution
from typing import Any, Final

from starlette.responses import FileResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount

from arena.contest import bots, challenges, entries, grades, joining, public, settings
from arena.contest.refusals import Forbidden, NotFound, NotSignedIn
from arena.contest.team_report import TeamReport
from arena.contest.unrated_match import UnratedMatch
from arena.web import forms
from arena.web.assets import Assets
from arena.web.failure_lines import blamed_line
from arena.web.links import ServerLinks
from arena.web.pages import Pages
from arena.web.positions import replay_data, seat_names
from arena.web.sessions import LINKS, PRIVATE, AnyForm, Visit, Visits
from arena.workbench.fault_report import describe_output
from arena_engine.errors import ArenaError
from arena_tournaments.bot_files.languages import language_of
from arena_tournaments.bot_files.limits import MAX_ARCHIVE_BYTES
from arena_tournaments.bot_files.selection import JUNK
from arena_tournaments.store.challenges import Challenge
from arena_tournaments.store.database import StoreError
from arena_tournaments.store.versions import BotState, Version

_VERSIONS_SHOWN: Final = 12
_CHALLENGES_SHOWN: Final = 8
_OUTPUT_SHOWN: Final = 6000


def team_routes(visits: Visits) -> list[BaseRoute]:
    editor = distribution("django-ace").locate_file("django_ace/static/django_ace/ace")
    return [
        visits.get("/", _front_page),
        visits.get("/team", _team_page),
        visits.get("/api/team/progress", _progress),
        visits.get("/team/version", _version_page),
        visits.get("/team/version/files", _files),
        visits.get("/team/version/failure", _failure_replay),
        visits.get("/team/version/failure.json", _failure_record),
        visits.get("/team/challenges/{challenge}", _challenge_page),
        visits.get("/team/challenges/{challenge}/{match}.json", _challenge_record),
        visits.get("/team/challenges/{challenge}/{match}", _challenge_replay),
        visits.post("/team/restore", forms.ForBot, _button(_restore)),
        visits.post("/team/choose", forms.ForBot, _button(_choose)),
        visits.post("/team/retire", forms.ForBot, _button(_retire)),
        visits.post("/team/challenges", forms.Challenge, _button(_challenge)),
        Mount("/editor", Assets(str(editor))),
    ]


def _front_page(visit: Visit) -> Response:
    ladder, contest = public.find(visit.db, None), visit.running.contest
    assert ladder, "a server always has a ladder"
    page = Pages(ladder, ServerLinks(ladder.tournament.id)).overview(
        "front",
        person=visit.caller.person,
        setups=contest.setups,
        is_open=joining.is_open(visit.db),
        wheel=settings.wheel_url(contest),
        **_contest_facts(visit, visit.caller.team),
    )
    return Response(page, media_type="text/html")


def _contest_facts(visit: Visit, team: str | None) -> dict[str, Any]:
    return {
        "settings": settings.read(visit.db),
        "deadline": entries.deadline_of(visit.db, team),
        "may_act": visit.caller.acts_for(team),
        "is_closed": entries.is_closed(visit.db, visit.caller),
        "languages": visit.running.languages,
    }


def _team_page(visit: Visit) -> Response:
    contest, caller, db = visit.running.contest, visit.caller, visit.db
    team = TeamReport(contest, caller, visit.query("team"))
    uploads = [version for version in team.versions if version.is_upload]
    shown = [
        version
        for number, version in enumerate(team.versions)
        if number < _VERSIONS_SHOWN or version.is_live or version == team.entry or visit.query("all")
    ]
    played = challenges.of_team(
        db, caller, team.name, challenges.KEPT_EACH if visit.query("all") else _CHALLENGES_SHOWN
    )
    latest = next(iter(uploads), None)
    edited = TeamReport.with_version(contest, caller, visit.query("edit"))[1] if visit.query("edit") else latest
    return visit.page(
        "team",
        team=team,
        notice=visit.notice(),
        latest=latest and _version_facts(visit, team, latest),
        versions=[(version, team.results(version)) for version in shown],
        has_more=not visit.query("all") and (len(shown) < len(team.versions) or len(played) == _CHALLENGES_SHOWN),
        playable=[version for version in uploads if version.can_play and not version.is_hidden],
        standings=grades.of_team(db, caller, team.name),
        open_matches=grades.open_matches(db, caller),
        editor=_editor(visit, team, edited),
        challenges=[(each, challenges.score(each)) for each in played],
        challenges_left=challenges.left(contest, team.name),
        house_bots=challenges.house_bots(db),
        rivals=challenges.rival_bots(db, team.name),
        setups=contest.setups,
        progress=_progress_of(visit, team, played),
        is_open=joining.is_open(db),
        **_contest_facts(visit, team.name),
    )


def _editor(visit: Visit, team: TeamReport, version: Version | None) -> dict[str, Any]:
    """What the editor starts with: each language's starter, or for one of them the version's file."""
    sources = {
        each.id: {"origin": f"the {each.name} starter", "file": each.file_name, "text": each.starter}
        for each in visit.running.languages
    }
    files = bots.source(visit.db, visit.caller, version.address) if version and version.has_files else {}
    (name, text), chosen = next(iter(files.items()), ("", None)), next(iter(sources))
    starters = dict(sources)
    if version and len(files) == 1 and text is not None and (language := language_of(name)) and language.id in sources:
        chosen, sources[language.id] = language.id, {"origin": version.label, "file": name, "text": text}
    return {
        "team": team.name,
        "bot": version.bot.partition("/")[2] if version else "bot",
        "language": chosen,
        "sources": sources,
        "starters": starters,
        "junk": JUNK.pattern,
        "most_bytes": MAX_ARCHIVE_BYTES,
    }


def _progress(visit: Visit) -> Response:
    """It costs far less than the team's page, which is fetched again when this changes."""
    team = TeamReport(visit.running.contest, visit.caller, visit.query("team"))
    played = challenges.of_team(visit.db, visit.caller, team.name, 1)
    return JSONResponse(_progress_of(visit, team, played), headers=PRIVATE)


def _progress_of(visit: Visit, team: TeamReport, played: list[Challenge]) -> dict[str, Any]:
    stages = [(each.label, each.state, each.renewed, team.is_building(each)) for each in team.versions]
    last = [(each.id, each.matches is None) for each in played[:1]]
    standings = grades.of_team(visit.db, visit.caller, team.name)
    facts = (stages, last, standings, team.disqualified, team.choice, entries.is_closed(visit.db, visit.caller))
    is_busy = any(each.state is BotState.TRIAL for each in team.versions) or any(waits for _, waits in last)
    return {"stamp": hashlib.sha256(repr(facts).encode()).hexdigest()[:16], "busy": is_busy}


def _version_facts(visit: Visit, team: TeamReport, version: Version) -> dict[str, Any]:
    report = team.details(version)
    files = bots.source(visit.db, visit.caller, version.address) if report.reason and version.has_files else {}
    blamed = blamed_line(report.reason, report.output, files)
    # A compiler gives the cause first, and a bot that ran gives it last.
    printed = textwrap.dedent(describe_output(report.output)) if report.fault else report.output[:_OUTPUT_SHOWN]
    return {"report": report, "blamed": blamed, "printed": printed, "results": team.results(version)}


def _version_page(visit: Visit) -> Response:
    team, version = TeamReport.with_version(visit.running.contest, visit.caller, visit.query("bot"))
    return visit.page(
        "version",
        team=team,
        version=version,
        facts=_version_facts(visit, team, version),
        log=bots.log(visit.db, visit.caller, version.address, None),
        files=bots.source(visit.db, visit.caller, version.address) if version.has_files else {},
        **_contest_facts(visit, team.name),
    )


def _files(visit: Visit) -> Response:
    archive = bots.archive(visit.db, visit.caller, bot := visit.query("bot"))
    name = bot.rpartition("/")[2].replace("@", "-v")
    return FileResponse(archive, media_type="application/zip", filename=f"{name}.zip", headers=PRIVATE)


def _failure_replay(visit: Visit) -> Response:
    match = bots.failed_match(visit.db, visit.caller, bot := visit.query("bot"))
    return _replay(visit, match, "The failed trial", LINKS.version(bot), LINKS.failure(bot, ".json"))


def _failure_record(visit: Visit) -> Response:
    return JSONResponse(bots.failed_match(visit.db, visit.caller, visit.query("bot")).record(), headers=PRIVATE)


def _challenge_page(visit: Visit) -> Response:
    found = challenges.find(visit.db, visit.caller, visit.number("challenge"))
    return visit.page(
        "challenge",
        challenge=found,
        score=challenges.score(found),
        matches=challenges.matches_of(found),
        output=challenges.output(visit.db, visit.caller, found.id),
    )


def _challenge_match(visit: Visit) -> UnratedMatch:
    matches = challenges.matches_of(challenges.find(visit.db, visit.caller, visit.number("challenge")))
    if not 1 <= (number := visit.number("match")) <= len(matches):
        raise NotFound("There is no such match.")
    return matches[number - 1]


def _challenge_replay(visit: Visit) -> Response:
    match, back = _challenge_match(visit), LINKS.challenge(visit.number("challenge"))
    number = visit.number("match")
    return _replay(visit, match, f"Match {number} of the challenge", back, f"{back}/{number}.json")


def _challenge_record(visit: Visit) -> Response:
    return JSONResponse(_challenge_match(visit).record(), headers=PRIVATE)


def _replay(visit: Visit, played: UnratedMatch, heading: str, back: str, record: str) -> Response:
    setup, match, labels = played
    names = seat_names(labels)
    data = replay_data(setup, match, names)
    return visit.page(
        "unrated_replay", setup=setup, match=match, names=names, replay=data, heading=heading, back=back, record=record
    )


def shown_on_team_page(visit: Visit, error: ArenaError) -> Response:
    """That is the place for a refusal that the team can do something about. Any other gets a page of its own."""
    if isinstance(error, NotSignedIn | Forbidden | StoreError):
        raise error
    return visit.tell(str(error), LINKS.team(), is_trouble=True)


def _button(act: Callable[[Visit, AnyForm], Response]) -> Callable[[Visit, AnyForm], Response]:
    def answer(visit: Visit, form: AnyForm) -> Response:
        try:
            return act(visit, form)
        except ArenaError as error:
            return shown_on_team_page(visit, error)

    return answer


def _restore(visit: Visit, form: forms.ForBot) -> Response:
    version = bots.restore(visit.running.contest, visit.caller, form.bot.data or "")
    return visit.tell(f"{version.label} is playing again.", LINKS.team(version.owner))


def _choose(visit: Visit, form: forms.ForBot) -> Response:
    version = entries.choose(visit.db, visit.caller, form.bot.data or "")
    return visit.tell(f"You chose {version.label} for the final.", LINKS.team(version.owner))


def _retire(visit: Visit, form: forms.ForBot) -> Response:
    version = bots.retire(visit.running.contest, visit.caller, form.bot.data or "")
    return visit.tell(f"{version.bot} is retired. Submitting it again brings it back.", LINKS.team(version.owner))


def _challenge(visit: Visit, form: forms.Challenge) -> Response:
    rival, bot, game = (form.data[field] or "" for field in ("rival", "bot", "game"))
    started = challenges.start(visit.running.contest, visit.caller, rival, bot, game, form.deals.data or 0)
    return RedirectResponse(LINKS.challenge(started.id), 303)
