"""A game's page of the manual, in Markdown, made from its module so that the two cannot disagree."""

import json
import re
import sys
import textwrap
from pathlib import Path

from arena_engine.game import Game
from arena_engine.native import PACKAGE


def page(game: Game) -> str:
    if game.is_general:
        return _general_page(game)
    titles = f"Published as {' and '.join(f'*{title}*' for title in game.titles)}. " if game.titles else ""
    facts = f"{titles}Designed by {' and '.join(game.designers)}. For {game.seats[0]} to {game.seats[-1]} seats."
    sections = {
        "Rules": game.rules,
        "Options": _options(game),
        "What a bot sees": _view(game),
        "Moves": game.codes,
        "House rulings": "\n".join(_wrapped(f"- {ruling}", "  ") for ruling in game.house_rulings) or "There are none.",
    }
    parts = [f"# {game.id}", _wrapped(facts), *(f"## {heading}\n\n{text}" for heading, text in sections.items())]
    return "\n\n".join(parts) + "\n"


def _general_page(game: Game) -> str:
    """Its author's page says what a bot sees and how moves are written."""
    parts = [f"# {game.id}", f"For {game.seats_in_words} seats. {game.caveat}".strip(), "## Rules", game.rules]
    rows = [f"| `{option.name}` | `{json.dumps(option.default)}` | {option.choices} |" for option in game.options]
    options = "\n".join(["| Option | Default | Values |", "|---|---|---|", *rows]) if rows else "None."
    return "\n\n".join([*parts, "## Options", options]) + "\n"


def _options(game: Game) -> str:
    rows = [
        f"| `{option.name}` | {'as above' if isinstance(option.default, dict) else str(option.default).lower()} "
        f"| {option.choices} | {option.help} |"
        for option in game.options
    ]
    return "\n".join(["| Option | Default | Values | Effect |", "|---|---|---|---|", *rows]) if rows else "None."


def _view(game: Game) -> str:
    """A row for each field of the view, from the comment beside its declaration."""
    source = "".join(_source(base.__module__) for base in game.view_type.__mro__[:-1])
    rows = [
        f"| `{name}` | `{found[1]}` | {found[2]} |"
        for name in game.view_type.field_names()
        if (found := re.search(rf"(?m)^    {name}: ((?:int|bool|list)\S*)  # (.*)$", source))
    ]
    return "\n".join(["| Field | Type | Meaning |", "|---|---|---|", *rows])


def _source(module: str) -> str:
    # A compiled module's own path is that of its library.
    ours = PACKAGE.parent / f"{module.replace('.', '/')}.py"
    path = ours if ours.exists() else Path(getattr(sys.modules.get(module), "__file__", None) or ours)
    return path.read_text(encoding="utf-8") if path.exists() else ""


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 120, subsequent_indent=indent, break_on_hyphens=False)
