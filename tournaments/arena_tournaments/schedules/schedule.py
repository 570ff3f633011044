"""What a schedule is, and what it may know."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, Protocol

from arena_engine import Setup
from arena_tournaments.model.deals import Deal, Lineup, Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.model.plan import Event, Plan, Terms
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.ratings.findings import Findings
from arena_tournaments.referee.block import Block

if TYPE_CHECKING:
    from arena_tournaments.model.results import Results


class SoFar(Protocol):
    """A tournament as it stands. A schedule that goes by the first four alone repeats its games after any restart."""

    @property
    def rounds(self) -> Sequence[Round]:
        """The rounds given out before. An endless schedule's are not kept."""

    def results(self, event: Event) -> "Results":
        """The stored matches. A bot's index in them is its id less one."""

    def next_deal(self, event: Event) -> int:
        """A number above that of every deal which the event has had."""

    @property
    def findings(self) -> Findings:
        """As they were stored with the latest round."""

    @property
    def keeps_results(self) -> bool:
        """Whether there is a store to read `results` from."""

    def unplayed(self, event: Event) -> int:
        """How many of the deals in `rounds` are not in yet."""

    def full_block(self, event: Event) -> int:
        """How many deals fill a block, at the pace of the slowest bot that has been timed; 0 if none has."""

    @property
    def workers(self) -> int: ...

    def is_free(self, event: Event, entrant: int) -> bool:
        """Whether the bot could start a deal now: it is neither suspended nor held by another block."""

    def can_start(self, event: Event, lineup: Lineup) -> bool:
        """Whether its bots are free, and there is room for a block of their kind."""

    def is_suspended(self, entrant: int) -> bool: ...

    def block_size(self, event: Event, lineup: Lineup) -> int:
        """How many deals of this line-up fill a block."""


class Schedule(ABC):
    """Says who plays whom. Only `next_round` has to be written; the rest are the usual answers."""

    # Whether the next round is asked for only when all earlier deals are in. Otherwise it is when a worker is free.
    waits_for_results: ClassVar[bool] = True
    # Whether an empty round means "nothing just now" rather than the end.
    is_endless: ClassVar[bool] = False
    # Whether a stop at any moment has to leave every bot with about as many matches.
    stays_even: ClassVar[bool] = False
    # Whether someone is waiting for it, so that it may not queue behind other play.
    is_urgent: ClassVar[bool] = False

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        # If it sets these, they are stored with the round that it then gives, or with its end.
        self.findings: Findings | None = None

    @abstractmethod
    def next_round(self, so_far: SoFar) -> Round | None:
        """The deals to play next, each with a number of its own in its event.

        An empty round ends the tournament. None asks to be called again when more results are in.
        """

    @classmethod
    def choose_lineups(cls, playing: Sequence[Entrant], setup: Setup, terms: Terms, seed: int) -> list[Lineup]:
        """The line-ups of one game that are known before play, to be stored with the plan."""
        return []

    @classmethod
    def prepare(cls, plan: Plan, settings: TournamentSettings, seeding: Sequence[str]) -> Plan:
        """The plan with the `schedule_settings` that it needs. It may refuse the plan."""
        return plan

    def sum_up(self, so_far: SoFar) -> None:  # noqa: B027
        """The time is up: a last chance to bring `findings` up to date."""

    def observe(self, block: Block, result: BlockResult) -> bool:
        """Hears of each block as it comes in. False ends the tournament, with whatever is still to play."""
        return True

    def wants_again(self, block: Block, deals: Iterable[Deal]) -> bool:
        """Whether deals that came back unplayed are to be tried again."""
        return True
