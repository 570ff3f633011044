"""A review as files: a page of its findings, and the replays that it points to, with their values."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Final

from arena.static_site import assets, replace_files
from arena.web.links import SiteLinks
from arena.web.positions import recorded_data, seat_names
from arena.web.rendering import render
from arena.wording import describe_setup
from arena.workbench.reviewing import Example, Review, ReviewedMatch
from arena_engine.errors import counted
from arena_tournaments.model.text import printable

_KINDS_PRINTED: Final = 5


class ReviewPages:
    def __init__(self, review: Review, tournament: str, data: Path) -> None:
        self._review, self._tournament = review, tournament
        self._folder = data.absolute() / "reviews" / re.sub(r"[^\w.=-]+", "-", f"{tournament}-{review.bot}")[:100]
        self._data = data

    def write(self) -> None:
        self._data.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_files(self._folder, dict(self._files()))

    def summary(self) -> dict[str, Any]:
        return {**self._review.summary(self._link), "page": self._page}

    def words(self) -> str:
        lines = []
        for game in self._review.games:
            extent = f"{counted(game.choices, 'move')} in {counted(game.matches, 'match')}"
            lines.append(f"{self._review.bot} in {describe_setup(game.setup)}: {extent}.")
            if game.faults:
                lines.append(f"It had a fault in {game.faults} of them, which put it last. Mend that first.")
            if not game.habits:
                lines.append("search found nothing better.")
            for habit in game.habits[:_KINDS_PRINTED]:
                error = "" if habit.error is None else f" ± {habit.error:.2f}"
                lines += ["", f"{habit.kind}: {counted(habit.times, 'time')}, {habit.cost:.2f}{error} places a match"]
                for each in habit.examples:
                    moves = f"{each.value.played} instead of {each.value.better}"
                    lines.append(f"  {each.value.cost:.2f}  {moves}  {self._link(each)}")
            lines.append("")
        lines += [*self._review.obstacles, f"All of it: {self._page}"]
        return "\n".join(map(printable, lines))

    @property
    def _page(self) -> str:
        return (self._folder / SiteLinks().home()).as_uri()

    def _link(self, example: Example) -> str:
        return f"{self._folder.as_uri()}/{_address(example)}"

    def _files(self) -> Iterator[tuple[str, Callable[[], str]]]:
        review, links = self._review, SiteLinks()
        yield from assets()
        yield links.home(), partial(render, "review", links, review=review, name=self._tournament, address=_address)
        for match in {each.match for game in review.games for habit in game.habits for each in habit.examples}:
            yield _file_of(match), partial(_replay_page, match, review.bot)


def _file_of(match: ReviewedMatch) -> str:
    return f"{re.sub('[^0-9a-z]', '', match.record['match'])}-{match.seat}.html"


def _address(example: Example) -> str:
    return f"{_file_of(example.match)}#move={example.turn}&seat={example.match.seat}"


def _replay_page(match: ReviewedMatch, bot: str) -> str:
    played, names = match.replay, seat_names(match.record["bots"])
    values = [
        {"seat": match.seat, "turn": turn, "cost": value.cost, **value._asdict()}
        for turn, value in match.values.items()
    ]
    data = {**recorded_data(played, names), "values": values}
    return render(
        "reviewed_replay", SiteLinks(), setup=played.setup, match=played, names=names, replay=data, bot=bot,
        id=match.record["match"],
    )  # fmt: skip
