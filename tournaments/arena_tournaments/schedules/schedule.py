"""What a schedule is, and what it may know."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from arena_engine import Setup
from arena_tournaments.model.deals import Deal, Lineup, Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.referee.block import Block

if TYPE_CHECKING:
    from arena_tournaments.model.results import Results


class SoFar(Protocol):
    """A tournament as it stands. A schedule that goes by the first three alone repeats its games after any restart."""

    @property
    def rounds(self) -> Sequence[Round]:
        """The rounds given out before. An endless schedule's are not kept."""

    def results(self, event: Event) -> "Results":
        """The stored matches. A bot's index in them is its id less one."""

    def next_deal(self, event: Event) -> int:
        """A number above that of every deal which the event has had."""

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
    # Whether someone is waiting for it, so that it may not queue behind other play.
    is_urgent: ClassVar[bool] = False

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @abstractmethod
    def next_round(self, so_far: SoFar) -> Round:
        """The deals to play next, each with a number of its own in its event. An empty round ends the tournament."""

    @classmethod
    def choose_lineups(
        cls,
        playing: Sequence[Entrant],
        setup: Setup,
        settings: TournamentSettings,
        seed: int,
        challenger: Entrant | None,
    ) -> list[Lineup]:
        """The line-ups of one game that are known before play, to be stored with the plan."""
        return []

    @classmethod
    def settings_from(cls, settings: TournamentSettings) -> Mapping[str, Any]:
        """What the schedule will find in `plan.schedule_settings`."""
        return {}

    def observe(self, block: Block, result: BlockResult) -> bool:
        """Hears of each block as it comes in. False ends the tournament, with whatever is still to play."""
        return True

    def wants_again(self, block: Block, deals: Sequence[Deal]) -> bool:
        """Whether deals that came back unplayed are to be tried again."""
        return True
