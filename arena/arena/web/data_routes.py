"""The routes that answer with JSON or CSV. Their keys are a contract: add to them, and rename none."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, Final

from starlette.responses import JSONResponse, Response

from arena.contest.refusals import NotFound
from arena.web import profiles
from arena.web.links import API
from arena.web.lookup import Lookup
from arena_tournaments.ratings.findings import Stage
from arena_tournaments.ratings.report import for_spreadsheets, tables_csv, tables_json
from arena_tournaments.ratings.table import Table
from arena_tournaments.store.tournaments import Tournament


def download(tables: Sequence[Table], suffix: str, bracket: Sequence[Stage] = ()) -> str:
    return tables_json(tables, bracket) if suffix == "json" else for_spreadsheets(tables_csv(tables))


def _summary(tournament: Tournament) -> dict[str, Any]:
    tables = [
        {
            "id": event.id,
            "game": event.setup.game.id,
            "players": event.setup.players,
            "options": event.setup.options,
            "deals_played": event.played,
            "deals_planned": event.planned,
        }
        for event in tournament.events
    ]
    return {
        "id": tournament.id,
        "name": tournament.name,
        "state": tournament.state,
        "schedule": tournament.schedule,
        "trouble": tournament.trouble,
        "created": tournament.created,
        "matches_played": tournament.matches_played,
        "matches_planned": tournament.matches_planned,
        "tables": tables,
    }


def _tournaments(lookup: Lookup) -> Response:
    found, older = lookup.tournaments()
    return JSONResponse({"tournaments": list(map(_summary, found)), "before": older})


def _tournament(lookup: Lookup) -> Response:
    public = lookup.public()
    return JSONResponse({**_summary(public.tournament), "bots": list(map(asdict, public.bots.values()))})


def _all_tables(lookup: Lookup) -> Response:
    public = lookup.public()
    return _file(lookup, public.all_tables(), public.bracket)


def _one_table(lookup: Lookup) -> Response:
    public, event = lookup.table()
    return _file(lookup, [public.table(event)])


def _file(lookup: Lookup, tables: Sequence[Table], bracket: Sequence[Stage] = ()) -> Response:
    suffix = lookup.request.path_params["suffix"]
    if not (kind := {"json": "application/json", "csv": "text/csv"}.get(suffix)):
        raise NotFound("There is no such format: the choices are json and csv.")
    return Response(download(tables, suffix, bracket), media_type=kind)


def _bot(lookup: Lookup) -> Response:
    public, event, bot = lookup.bot()
    profile = profiles.profile_of(public, event, bot)
    return JSONResponse(
        {
            **asdict(bot),
            "place": profile.place,
            "row": profile.row and profile.row.model_dump(mode="json"),
            **profile.tally._asdict(),
            "versions": [version.id for version in profiles.versions_of(public, bot)],
            "history": [point._asdict() for point in profile.history],
            "opponents": [{"id": id, **asdict(versus)} for id, versus in sorted(profile.opponents.items())],
            "seats": list(map(asdict, profile.seats)),
            "faults": [count._asdict() for count in profile.faults],
            "totals": [total._asdict() for total in public.totals(event, bot)],
        }
    )


def _matches(lookup: Lookup) -> Response:
    public, event, bot = lookup.bot()
    deals, older = profiles.page_of_deals(public, event, bot, lookup.deal_filter())
    matches = [
        {
            "deal": match.deal,
            "rotation": match.rotation,
            "bots": match.seats,
            "scores": match.scores,
            "ranks": match.ranks,
            "faults": [fault._asdict() for fault in match.faults],
        }
        for deal in deals
        for match in public.deal(event, deal)
    ]
    return JSONResponse({"matches": matches, "before": older})


def _record(lookup: Lookup) -> Response:
    public, event = lookup.table()
    return JSONResponse(public.record(event, lookup.number("deal"), lookup.number("rotation")))


DATA: Final[dict[str, Callable[[Lookup], Response]]] = {
    API: _tournaments,
    API + "/{tournament}": _tournament,
    API + "/{tournament}/tables.{suffix}": _all_tables,
    API + "/{tournament}/tables/{table}.{suffix}": _one_table,
    API + "/{tournament}/tables/{table}/bots/{bot}": _bot,
    API + "/{tournament}/tables/{table}/bots/{bot}/matches": _matches,
    API + "/{tournament}/tables/{table}/deals/{deal}/{rotation}": _record,
}
