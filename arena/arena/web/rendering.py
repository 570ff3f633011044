"""The templates, and the wording of numbers in them. Whatever a template is given is escaped."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Final

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from arena.web.links import ServerLinks
from arena.web.outcomes import outcome, seats_and_ranks, winners_of
from arena.wording import describe_score, describe_size, describe_span, describe_time
from arena_engine import Setup
from arena_engine.errors import counted
from arena_engine.game import Game
from arena_engine.general.names import OPEN_SPIEL
from arena_engine.general.plain_game import FileGame
from arena_tournaments.ratings.table import percent

STATIC: Final = Path(__file__).parent / "static"
_MARKDOWN: Final = MarkdownIt("commonmark", {"html": False}).enable("table")


def render(template: str, links: ServerLinks, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(links=links, **values)


def content_policy(sources: str) -> str:
    """Nothing inline runs, and nothing loads but from `sources`."""
    allowed = [f"{kind}-src {sources}" for kind in ("script", "style", "img", "connect")]
    return "; ".join(["default-src 'none'", *allowed, "form-action 'self'", "base-uri 'none'"])


def _game_name(game: Game) -> str:
    name = re.sub("[-_]", " ", game.id.removeprefix(OPEN_SPIEL)).capitalize()
    return f"{name} (OpenSpiel)" if game.id.startswith(OPEN_SPIEL) else name


def _drawing(game: Game) -> str | None:
    """The script that draws the game. One with none gets the plain drawing."""
    script = "general.js" if game.is_general else f"games/{game.id}.js"
    return script if (STATIC / script).is_file() else None


def _variant(setup: Setup) -> str:
    options = [
        name if value is True else f"own {name}" if isinstance(value, dict) else f"{name} {json.dumps(value)}"
        for name, value in setup.options.items()
    ]
    return ", ".join([f"{setup.players} players", *options])


def _ordinal(place: int) -> str:
    return f"{place}" + ("th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th"))


def _date(time: float) -> str:
    day = datetime.fromtimestamp(time, UTC)
    return f"{day.day} {day:%B %Y}"


def _moment(time: float) -> str:
    return f"{_date(time)}, {datetime.fromtimestamp(time, UTC):%H:%M} UTC"


def _first_heading(text: str) -> str:
    found = re.search(r"(?m)^#+ +(.+)", text)
    return found[1].strip("# ") if found else ""


def _file_stem(words: list[object]) -> str:
    return re.sub(r"[\W_]+", "-", " ".join(map(str, words))).strip("-")


_TEMPLATES: Final = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_TEMPLATES.globals["content_policy"] = content_policy
_TEMPLATES.globals.update(outcome=outcome, seats_and_ranks=seats_and_ranks, winners_of=winners_of)
_TEMPLATES.filters.update(
    game_name=_game_name,
    drawing=_drawing,
    has_files=lambda game: isinstance(game, FileGame),
    score=lambda score: score if isinstance(score, int) else f"{score:.4g}",
    variant=_variant,
    counted=counted,
    chance=percent,
    ordinal=_ordinal,
    duration=describe_time,
    span=describe_span,
    size=describe_size,
    mark=describe_score,
    target=lambda share: f"{100 * share:g}%",
    date=_date,
    moment=_moment,
    iso_time=lambda time: datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds"),
    first_heading=_first_heading,
    file_stem=_file_stem,
    number="{:,}".format,
    elo="{:.0f}".format,
    percent=lambda share: "-" if share is None else f"{share:.0%}",
    markdown=lambda text: Markup(_MARKDOWN.render(text)),
)
