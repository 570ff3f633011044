"""Results that are plain data, and that show well in a notebook."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any, Final

_ROWS_SHOWN: Final = 30


class Rows(list[dict[str, Any]]):
    """A list of dicts with the same keys, as `pandas.DataFrame` takes it."""

    def _repr_html_(self) -> str:
        more = f"<p>and {len(self) - _ROWS_SHOWN:,} more rows</p>" if len(self) > _ROWS_SHOWN else ""
        return html_table(self[:_ROWS_SHOWN]) + more


class Report:
    """Its attributes are the keys of the command's `--json`, and it prints as the command does."""

    def __init__(self, facts: Mapping[str, Any], words: str, html: str = "") -> None:
        self._facts = {
            key: Rows(value) if isinstance(value, list) and all(isinstance(each, dict) for each in value) else value
            for key, value in facts.items()
        }
        self._words, self._html = words, html or "".join(f"<p>{escape(line)}</p>" for line in words.splitlines())
        vars(self).update(self._facts)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"There is no {name!r}. It has {', '.join(vars(self).get('_facts', ()))}.")

    def as_dict(self) -> dict[str, Any]:
        return dict(self._facts)

    def __repr__(self) -> str:
        return self._words

    def _repr_html_(self) -> str:
        return self._html


def html_table(rows: Sequence[Mapping[str, Any]], caption: str = "", notes: Iterable[str] = ()) -> str:
    """The class keeps a notebook from taking dollar signs in users' text for mathematics."""
    head = "".join(f"<th>{escape(name)}</th>" for name in (rows[0] if rows else ["no rows"]))
    body = "".join(f"<tr>{''.join(f'<td>{_cell(value)}</td>' for value in row.values())}</tr>" for row in rows)
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><caption>{escape(caption)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        f"{''.join(f'<p><small>{escape(note)}</small></p>' for note in notes)}</div>"
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return "" if value is None or value == {} else escape(str(value))
