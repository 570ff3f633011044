"""What `arena run` says besides its tables: a plan's cost, and a knockout's bracket."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Final

from arena.wording import describe_span
from arena_engine.errors import counted
from arena_tournaments.model.estimates import Estimate
from arena_tournaments.model.text import printable
from arena_tournaments.ratings.findings import Stage

LONG_RUN_SECONDS: Final = 3600.0
# How the matches that a schedule plans bound those that it plays.
BOUNDS: Final = {"race": "up to ", "knockout": "at least "}
_WAYS_OUT: Final = "`--budget 8h` ends a run on time, and `--schedule race` needs far fewer matches."


def print_estimate(estimate: Estimate, as_json: bool) -> None:
    if as_json:
        print(json.dumps(estimate.model_dump()))
        return
    about = BOUNDS.get(estimate.schedule, "")
    print(f"Matches  {about}{estimate.matches:,}, among {counted(estimate.bots, 'bot')}")
    likely = "unknown, since some game has not been timed"
    if estimate.seconds is not None:
        likely = f"about {describe_span(estimate.seconds)}"
    print(f"Time     {likely}, on {counted(estimate.workers, 'worker')}")
    print(f"At most  {describe_span(estimate.seconds_at_most)}, if every move takes all that the clock allows")
    if errors := [f"{game.game} ±{game.error:.0f}" for game in estimate.games if game.error is not None]:
        even = "for even bots" if estimate.schedule == "round-robin" else "if the matches were spread evenly"
        print(f"Errors   {', '.join(errors)} Elo, {even}")


def long_run_warning(seconds: float | None, seconds_at_most: float = 0.0) -> str:
    """Empty for a run that will be short."""
    if seconds is not None:
        return f"It will take about {describe_span(seconds)}. {_WAYS_OUT}" if seconds >= LONG_RUN_SECONDS else ""
    if 24 * LONG_RUN_SECONDS <= seconds_at_most < math.inf:
        return f"If its bots use their whole clock, it will take {describe_span(seconds_at_most)}. {_WAYS_OUT}"
    return ""


def bracket_lines(bracket: Sequence[Stage]) -> Iterator[str]:
    """Each bot has its seed before it. Those that go on are to the left of the bar."""
    for stage in bracket:
        yield stage.name
        for heat in stage.heats:
            names = [f"({bot.seed}) {printable(bot.bot)}{' (disqualified)' * bot.disqualified}" for bot in heat.bots]
            sides = [names[: heat.go_on], names[heat.go_on :]] if heat.decided else [names]
            state = "undecided" if not heat.decided else counted(heat.deals, "deal") + ", still close" * heat.close
            yield f"  {' | '.join(map(', '.join, sides))}  [{state}]"
        if stage.byes:
            yield f"  Byes: {', '.join(f'({bot.seed}) {printable(bot.bot)}' for bot in stage.byes)}"
    if winner := bracket[-1].winner:
        yield f"{printable(winner)} wins."
