"""A tournament's pages as files. Only files that an earlier site wrote are ever replaced or removed."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Final

from arena.contest.public import PublicTournament
from arena.web.data_routes import download
from arena.web.links import SiteLinks
from arena.web.pages import Pages
from arena.web.rendering import STATIC, render
from arena_engine.errors import ArenaError
from arena_tournaments.readers.text import read_text
from arena_tournaments.store import browsing, tournaments
from arena_tournaments.store.browsing import DealFilter
from arena_tournaments.store.database import Database
from arena_tournaments.store.tables import current_tables
from arena_tournaments.store.tournaments import EventProgress

_LIST: Final = ".arena-site"
_MAX_LIST_BYTES: Final = 64 * 2**20
# The other files are for pages that only a server has.
_ASSETS: Final = ("base.*", "bracket.*", "cards.*", "felt.*", "games/*", "general.*", "icon.*", "replay.*", "results.*")

Files = Mapping[str, Callable[[], str]]


def write_site(db: Database, name: str, folder: Path, most_replays: int) -> tuple[Path, int]:
    """Gives the first page, and the number of replays."""
    if (tournament := tournaments.find(db, name)).held_back:
        raise ArenaError(f"{tournament.name} is held back. `arena publish` it before you write its site.")
    current_tables(db, tournament)
    with db.transaction(writing=False):
        public = PublicTournament(db, tournaments.find(db, name))
        deals = _choose_deals(public, most_replays)
        replace_files(folder, dict(_files(public, deals)))
    replays = sum(len(deals[event.id]) * event.setup.players for event in public.tournament.events)
    return folder / SiteLinks().overview(), replays


def _choose_deals(public: PublicTournament, most_replays: int) -> dict[int, list[int]]:
    """Whole deals, latest first, by event. The tables take turns, so each gets its share."""
    events = public.tournament.events
    chosen: dict[int, list[int]] = {event.id: [] for event in events}
    for turn in zip_longest(*(_candidates(public, event, most_replays) for event in events)):
        for event, deal in zip(events, turn, strict=True):
            if deal is not None and event.setup.players <= most_replays:
                most_replays -= event.setup.players
                chosen[event.id].append(deal)
    return {event: sorted(deals, reverse=True) for event, deals in chosen.items()}


def _candidates(public: PublicTournament, event: EventProgress, count: int) -> list[int]:
    """Each bot's latest deal, best bot first, then each one's deal before that, and so on."""
    bots = [public.by_label[row.label].id for row in public.table(event).rows]
    own = [browsing.deals_of(public.db, event.id, bot, count) for bot in bots]
    return list(dict.fromkeys(deal for turn in zip_longest(*own) for deal in turn if deal is not None))[:count]


def _files(public: PublicTournament, deals: Mapping[int, Sequence[int]]) -> Iterator[tuple[str, Callable[[], str]]]:
    """Each file's name, and what makes its text."""
    links = SiteLinks()
    events = public.tournament.events
    pages = Pages(public, links, {event.id: [public.deal(event, deal) for deal in deals[event.id]] for event in events})
    yield from assets()
    yield links.overview(), pages.overview
    if public.tournament.schedule == "knockout":
        yield links.bracket(), pages.bracket
    for suffix in ("csv", "json"):
        yield links.download(suffix), partial(download, public.all_tables(), suffix, public.bracket)
    for event in events:
        game = event.setup.game
        yield links.rules(game.id), partial(render, "rules", links, game=game)
        yield links.table(event.id), partial(pages.table, event)
        for suffix in ("csv", "json"):
            yield links.download(suffix, event.id), partial(download, [public.table(event)], suffix)
        for bot in public.bots.values():
            yield links.bot(event.id, bot.id), partial(pages.bot, event, bot, DealFilter())
        for deal in deals[event.id]:
            for rotation in range(event.setup.players):
                yield links.replay(event.id, deal, rotation), partial(pages.replay, event, deal, rotation)
                yield links.record(event.id, deal, rotation), partial(_record, public, event, deal, rotation)


def assets() -> Iterator[tuple[str, Callable[[], str]]]:
    for asset in sorted(path for pattern in _ASSETS for path in STATIC.glob(pattern)):
        yield SiteLinks().asset(asset.relative_to(STATIC).as_posix()), partial(asset.read_text, "utf-8")


def _record(public: PublicTournament, event: EventProgress, deal: int, rotation: int) -> str:
    return json.dumps(public.record(event, deal, rotation)) + "\n"


def replace_files(folder: Path, files: Files) -> None:
    try:
        _replace(folder, files)
    except OSError as error:
        raise ArenaError(f"{error.filename or folder} cannot be written: {error.strerror}.") from None


def _replace(folder: Path, files: Files) -> None:
    listing = folder / _LIST
    earlier = set(read_text(listing, _MAX_LIST_BYTES).splitlines()) if listing.exists() else set()
    earlier = {name for name in earlier if _lies_in(folder, name)}
    for name in (_LIST, *files):
        if not _lies_in(folder, name) or (name != _LIST and name not in earlier and (folder / name).exists()):
            raise ArenaError(f"{folder / name} is in the way, and `arena site` did not write it. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    # Listed before they are written, so that a run which is cut short can be repeated.
    listing.write_text("\n".join(sorted(earlier | files.keys())), "utf-8")
    for name, make in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(make(), "utf-8")
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
    listing.write_text("\n".join(sorted(files)), "utf-8")


def _lies_in(folder: Path, name: str) -> bool:
    """Whether the name leads to a place in the folder, through no link and no `..`."""
    if not name or not name.isprintable() or name.startswith("/"):
        return False
    return Path(os.path.realpath(folder / name)) == Path(os.path.realpath(folder), name)
