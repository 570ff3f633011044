"""A source of blocks, with what every such source needs: retries, suspensions and block sizes."""

import logging
import secrets
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from typing import Final, NamedTuple, Protocol

from arena_tournaments.dispatch.pace import Pace
from arena_tournaments.dispatch.suspensions import Suspensions
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.faults import last_words
from arena_tournaments.model.matches import BlockResult
from arena_tournaments.model.plan import Event
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.block import Block
from arena_tournaments.sandbox.sandbox import Sandbox

ATTEMPTS: Final = 3
MAX_BLOCK_DEALS: Final = 1024
MAX_OPEN_DIALLED_IN: Final = 16

log = logging.getLogger("arena")


class Sink(Protocol):
    """Where a job's results go."""

    def keep(self, block: Block, result: BlockResult) -> None: ...

    def void(self, event: int, deal: int, reason: str) -> None:
        """A deal that failures of ours spoiled every time."""


class Offer(NamedTuple):
    """What the dispatcher has to offer: its workers, and the dialled-in bots that are playing elsewhere."""

    workers: int
    engaged: Collection[str]


class _Retry(NamedTuple):
    event: Event
    deals: list[Deal]
    attempt: int


class Job(ABC):
    # Jobs take turns at free workers, but urgent ones go first for all the workers but one.
    urgent = False
    most_in_play: int | None = None
    # If the sink has no say in what is played, a worker gets its next block while the last one is being kept.
    runs_ahead = False

    def __init__(
        self, entrants: Mapping[int, Entrant], limits: TimeLimits, sandbox: Sandbox | None, sink: Sink
    ) -> None:
        self.entrants = dict(entrants)
        self.suspensions = Suspensions()
        self.pace = Pace()
        self.stopped = False
        self._limits = limits
        self._sandbox = sandbox
        self._sink = sink
        self._run = secrets.token_hex(8)
        self._events: dict[int, Event] = {}
        self._retries: deque[_Retry] = deque()
        self._in_play = 0

    @abstractmethod
    def fresh_deals(self, offer: Offer) -> tuple[Event, list[Deal]] | None:
        """Deals that have not been given out before, or None if there are none just now."""

    @abstractmethod
    def has_fresh_deals(self) -> bool:
        """Whether there may be more, now or later."""

    def is_finished(self) -> bool:
        return self.stopped or not (self._in_play or self._retries or self.has_fresh_deals())

    def stop(self) -> None:
        """Gives out nothing more, and drops the results of blocks in play."""
        self.stopped = True

    def next_block(self, offer: Offer) -> Block | None:
        if self._in_play == self.most_in_play:
            return None
        if self._retries and not any(self.must_wait(deal.seats, offer) for deal in self._retries[0].deals):
            event, deals, attempt = self._retries.popleft()
        elif fresh := self.fresh_deals(offer):
            (event, deals), attempt = fresh, 0
        else:
            return None
        self._events[event.id] = event
        self._in_play += 1
        entrants = {id: self.entrants[id] for deal in deals for id in deal.seats}
        retried = frozenset(id for id in entrants if self.suspensions.is_due(id, event.id) and len(deals) == 1)
        suspended = self.suspensions.begin(entrants, retried)
        return Block(
            self._run, event.id, event.key, event.setup, entrants, deals, self._limits, self._sandbox,
            attempt, suspended, retried,
        )  # fmt: skip

    def must_wait(self, entrants: Iterable[int], offer: Offer) -> bool:
        return any(self.suspensions.being_tried(id) or self.entrants[id].name in offer.engaged for id in entrants)

    def most_deals(self, event: Event, deal: Deal) -> int:
        """The largest block that `deal` may be part of."""
        if any(self.suspensions.is_due(id, event.id) for id in deal.seats):
            return 1
        if any(self.entrants[id].kind is Kind.DIAL_IN for id in deal.seats):
            return MAX_OPEN_DIALLED_IN // event.setup.players
        return MAX_BLOCK_DEALS

    def played(self, block: Block, result: BlockResult) -> None:
        """Learns from a result, which goes to `keep` next."""
        self._in_play -= 1
        self.suspensions.learn(block, result)
        self.pace.learn(block, result)
        if result.spoiled:
            spoiled = [deal for deal in block.deals if deal.number in result.spoiled]
            self.try_again(block, spoiled, next(iter(result.spoiled.values())))

    def keep(self, block: Block, result: BlockResult) -> None:
        self._sink.keep(block, result)

    def lost(self, block: Block, reason: str) -> None:
        """A failure of ours is charged to no bot."""
        self._in_play -= 1
        self.suspensions.learn(block, None)
        self.try_again(block, block.deals, reason)

    def try_again(self, block: Block, deals: list[Deal], reason: str) -> None:
        event, attempt = self._events[block.event], block.attempt + 1
        fate = "played again" if attempt < ATTEMPTS else "void"
        log.warning(
            "Deals of %s failed through no bot's fault, and are %s: %s", block.setup.game.id, fate, last_words(reason)
        )
        if attempt < ATTEMPTS - 1:
            self._retries.append(_Retry(event, deals, attempt))
        elif attempt < ATTEMPTS:
            # The last attempt is made deal by deal, so that one bad deal does not take others with it.
            self._retries.extend(_Retry(event, [deal], attempt) for deal in deals)
        else:
            for deal in deals:
                self._sink.void(block.event, deal.number, reason)
