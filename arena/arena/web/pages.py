"""A tournament's pages as HTML, the same for a server and for a static site."""

from collections.abc import Mapping
from typing import Any, Final

from arena.contest.public import Bot, PublicTournament
from arena.web import profiles
from arena.web.charts import HistoryChart, rating_axis
from arena.web.links import ServerLinks
from arena.web.positions import replay_data, seat_names
from arena.web.rendering import render
from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.ratings.standing import overall_standing
from arena_tournaments.ratings.table import Meeting, Table
from arena_tournaments.store import browsing
from arena_tournaments.store.browsing import DealFilter, Snapshot
from arena_tournaments.store.tournaments import EventProgress, State

_LEADERS: Final = 5
_HEAT_MAP_BOTS: Final = 20
_LATEST_DEALS: Final = 6

# By event, some deals, each as its rotations.
Replays = Mapping[int, list[list[PlayedMatch]]]


class Pages:
    """`replays` has the only deals that may be linked. Without it, every deal may be."""

    def __init__(self, public: PublicTournament, links: ServerLinks, replays: Replays | None = None) -> None:
        self._public = public
        self._links = links
        self._replays = replays

    def overview(self, template: str = "overview", **more: Any) -> str:
        """`more` is for a `template` that extends the overview's."""
        public = self._public
        tables = public.all_tables()
        leaders = [table.rows[:_LEADERS] for table in tables]
        played = [pair for pair in zip(public.tournament.events, tables, strict=True) if not pair[0].is_closed]
        return self._render(
            template,
            **more,
            glances=list(zip(public.tournament.events, tables, leaders, map(rating_axis, leaders), strict=True)),
            overall=overall_standing(tables) if len(played) > 1 else [],
            first_played={row.label: event for event, table in reversed(played) for row in table.rows},
            leaders=_LEADERS,
        )

    def bracket(self) -> str:
        return self._render("bracket", bracket=self._public.bracket)

    def table(self, event: EventProgress) -> str:
        public = self._public
        table = public.table(event)
        if self._replays is None:
            deals = [public.deal(event, deal) for deal in browsing.latest_deals(public.db, event.id, _LATEST_DEALS)]
        else:
            deals = self._replays[event.id]
        return self._render(
            "table",
            event=event,
            table=table,
            axis=rating_axis(table.rows),
            heat=_heat_map(table),
            deals=deals,
        )

    def bot(self, event: EventProgress, bot: Bot, only: DealFilter) -> str:
        public = self._public
        profile = profiles.profile_of(public, event, bot)
        if self._replays is None:
            numbers, older = profiles.page_of_deals(public, event, bot, only)
            deals = [public.deal(event, number) for number in numbers]
        else:
            deals, older = [deal for deal in self._replays[event.id] if bot.id in deal[0].seats], None
        points = _with_present(profile)
        order = {row.label: index for index, row in enumerate(public.table(event).rows)}
        return self._render(
            "bot",
            event=event,
            bot=bot,
            profile=profile,
            chart=HistoryChart.of(points) if points else None,
            opponents=sorted(profile.opponents, key=lambda id: order.get(public.bots[id].label, len(order))),
            versions=[
                (
                    version,
                    profiles.history_of(public, event, version),
                    profiles.standing_of(public, event, version)[0],
                )
                for version in profiles.versions_of(public, bot)
            ],
            rivals=profiles.rivals_of(public, event, bot),
            places={each.id: profiles.standing_of(public, each, bot)[1] for each in public.tournament.events},
            recent=profiles.RECENT_DEALS,
            deals=deals,
            only=only,
            older=older,
        )

    def replay(self, event: EventProgress, deal: int, rotation: int) -> str:
        public = self._public
        match = public.match(event, deal, rotation)
        names = seat_names([public.bots[id].label for id in match.seats])
        return self._render(
            "replay",
            event=event,
            setup=event.setup,
            match=match,
            names=names,
            rotations=public.deal(event, deal),
            replay=replay_data(event.setup, match, names, match.notes),
        )

    def _render(self, template: str, **values: Any) -> str:
        public = self._public
        # A stopped tournament can be resumed at any time.
        live = not self._links.is_static and (public.is_changing or public.tournament.state is State.STOPPED)
        return render(template, self._links, public=public, tournament=public.tournament, live=live, **values)


def _heat_map(table: Table) -> list[dict[int, Meeting]]:
    """For each of the leading rows, its meetings with the others."""
    among_leaders = [met for met in table.head_to_head if met.opponent < _HEAT_MAP_BOTS]
    top = table.model_copy(update={"head_to_head": among_leaders})
    return [top.meetings_of(row) for row in range(min(len(table.rows), _HEAT_MAP_BOTS))]


def _with_present(profile: profiles.Profile) -> list[Snapshot]:
    """Snapshots are taken now and then; the chart ends at the rating that the table shows."""
    if (row := profile.row) is None or not profile.history:
        return profile.history
    earlier = [point for point in profile.history if point.deals < profile.tally.deals]
    return [*earlier, Snapshot(profile.tally.deals, profile.history[-1].time, row.elo, row.error or 0)]
