"""Phrases that the commands and the pages share."""

import json
from collections.abc import Sequence

from arena_engine import Setup


def describe_setup(setup: Setup) -> str:
    options = "".join(f", {key}={json.dumps(value)}" for key, value in setup.options.items())
    return f"{setup.game.id}, {setup.players} players{options}"


def describe_time(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} µs" if seconds >= 1e-6 else "<1 µs"
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def describe_span(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.{1 if seconds < 10 * size else 0}f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"


def describe_erasure(
    alias: str, team: str, removed_code: bool, renamed: Sequence[str], still_named_in: Sequence[str]
) -> str:
    sentences = [f"They are erased, and the audit log calls them {alias}."]
    sentences.append(
        f"The code of {team} is erased too." if removed_code else f"The code of {team} stays with the team."
    )
    if renamed:
        sentences.append(f"What was named after them is now {', '.join(renamed)}.")
    if still_named_in:
        sentences.append(f"The files of {', '.join(still_named_in)} still name them.")
    return " ".join([*sentences, "Backups and files that were downloaded earlier are not changed."])


def describe_extension(team: str, milestones: Sequence[str], final: bool, until: str, deals_were_read: bool) -> str:
    """`until` is empty if the extension was ended, and `team` if a milestone was moved for all."""
    what = " and ".join([*milestones, *["the final"] * final])
    if not until:
        return f"{team} has no extension for {what}."
    said = f"{team} has until {until} for {what}." if team else f"{what} is due at {until}."
    return said + " Its secret deals were out by then, and some team has fetched them." * deals_were_read


def describe_score(score: float | None, error: float | None) -> str:
    return "" if score is None else f"{score:.1%} ±{100 * (error or 0):.1f}"


def describe_size(size: int) -> str:
    return f"{size / 2**30:,.1f} GiB" if size >= 2**30 else f"{size / 2**20:,.1f} MiB"
