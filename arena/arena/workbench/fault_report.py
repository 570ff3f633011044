"""What an author is shown of a fault: the position, the bot's output, and a record to debug it from."""

import json
import re
import shlex
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Final

from arena_engine import Game, State
from arena_engine.general.plain_game import FileGame
from arena_engine.general.state import legal_texts
from arena_engine.records import replay
from arena_tournaments.model.faults import Fault
from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.model.plan import Plan
from arena_tournaments.model.text import printable
from arena_tournaments.store.matches import record_of
from arena_tournaments.store.tournaments import EventProgress

INDENT: Final = "    "
_OUTPUT_LINES: Final = 40
_LINE_LENGTH: Final = 400
_FAULT_NOTE: Final = re.compile(r"\[arena\] (\w+ in match |\d+ more faults)")


@dataclass(frozen=True)
class FaultReport:
    record: dict[str, Any]
    fault: Fault
    game: Game

    @classmethod
    def of(cls, plan: Plan, event_id: int, match: PlayedMatch, fault: Fault) -> "FaultReport":
        (event,) = (event for event in plan.events if event.id == event_id)
        progress = EventProgress(event.id, event.setup, event.deals, 0, 0)
        return cls(record_of(match, progress, event.key, plan.entrants, lambda entrant: True), fault, event.setup.game)

    def headline(self) -> str:
        fault = self.fault
        place = f"{self.record['game']}, seat {fault.seat}, turn {fault.turn}"
        return printable(f"{fault.kind} in {place}: {fault.message}")

    def position(self) -> str:
        return describe_position(next(islice(replay(self.record, [self.game]).positions(), self.fault.turn, None)))

    def save(self, data: Path, bot: str, seed: str) -> str:
        """Writes the record into the data folder, and says how to debug it."""
        path = data / "faults" / f"{self.game.id.replace(':', '-')}-{self.record['match']}.jsonl"
        command = ["arena", "debug", str(path), bot, "--seat", str(self.fault.seat), "--seed", seed]
        try:
            data.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps(self.record) + "\n")
            if isinstance(self.game, FileGame):
                files = path.with_name(f"{self.game.id}-{self.game.digest[:8]}.zip")
                files.write_bytes(self.game.files.archive())
                command += ["--game", str(files)]
        except OSError as error:
            return printable(f"The record could not be saved in {data}: {error.strerror}. Name a folder with --data.")
        return printable(f"To replay it: {shlex.join(command)}")


def describe_position(state: State) -> str:
    """What the seat to move was sent: its view and its legal moves."""
    legal = ", ".join(legal_texts(state))
    return textwrap.indent(f"{state.view(state.seat())}\nLegal moves: {legal}", INDENT)


def describe_output(output: str) -> str:
    """The end of what a bot printed, with nothing in it that a terminal would act on."""
    lines = _without_repeats([line for line in output.rstrip().splitlines() if not _FAULT_NOTE.match(line)])
    cut = [f"({len(lines) - _OUTPUT_LINES:,} earlier lines)"] if len(lines) > _OUTPUT_LINES else []
    return _indented([*cut, *lines[-_OUTPUT_LINES:]])


def _without_repeats(lines: list[str]) -> list[str]:
    """Each of a bot's processes tends to print the same traceback. Once is enough."""
    kept: list[str] = []
    for line in lines:
        kept.append(line)
        for length in range(2, min(_OUTPUT_LINES, len(kept) // 2) + 1):
            if kept[-length:] == kept[-2 * length : -length]:
                del kept[-length:]
                break
    return kept


def _indented(lines: Iterable[str]) -> str:
    return "\n".join(INDENT + printable(line[:_LINE_LENGTH].expandtabs(4)) for line in lines)
