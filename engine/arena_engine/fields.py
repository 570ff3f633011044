"""A view's fields by name: listing them, setting them, and writing them out for people."""

from collections.abc import Callable
from functools import cache
from typing import Any

from arena_engine.errors import ArenaError
from arena_engine.notation import Notation


def _declared(view_type: type) -> tuple[str, ...]:
    """The attributes that the class and its bases declare, the bases' first."""
    names: dict[str, None] = {}
    for base in reversed(view_type.__mro__):
        # A compiled class has no annotations, but lists its attributes.
        names.update(dict.fromkeys(vars(base).get("__mypyc_attrs__") or getattr(base, "__annotations__", ())))
    return tuple(name for name in names if not name.startswith("_"))


field_names: Callable[[type], tuple[str, ...]] = cache(_declared)


def values_in_order(view_type: type, first: tuple[Any, ...], by_name: dict[str, Any]) -> tuple[Any, ...]:
    names = field_names(view_type)
    if len(first) > len(names) or by_name.keys() != set(names[len(first) :]):
        raise ArenaError(f"{view_type.__name__} takes exactly these fields: {', '.join(names)}.")
    return (*first, *(by_name[name] for name in names[len(first) :]))


def describe_fields(fields: dict[str, Any], notation: Notation) -> str:
    """A line for each field, with cards and moves by name."""

    def cards(codes: list[int]) -> str:
        return " ".join(notation.card_names.get(code, "?") for code in codes) or "-"

    def text(name: str, value: Any) -> str:
        if name == "history":
            return ", ".join(f"{entry // 1000}: {notation.deed_name(entry % 1000)}" for entry in value) or "-"
        if name not in notation.card_fields:
            return " ".join(map(str, value)) or "-" if isinstance(value, list) else str(value).lower()
        if isinstance(value, int):
            return notation.card_names.get(value, "-")
        return " | ".join(map(cards, value)) if value and isinstance(value[0], list) else cards(value)

    width = max(map(len, fields))
    return "\n".join(f"{name:{width}}  {text(name, value)}" for name, value in fields.items())
