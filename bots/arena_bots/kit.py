"""Turns a `choose` function into a bot process."""

import inspect
import io
import operator
import reprlib
import shlex
import sys
import time
import traceback
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from typing import Final, SupportsIndex, cast

from arena_bots.connection import connected, referee_address
from arena_bots.outbox import Outbox
from arena_bots.turn import Move, NoCards, Result, Turn
from arena_engine.errors import ArenaError, quoted
from arena_engine.games import GAMES
from arena_engine.general.names import game_id
from arena_engine.general.state import find_text
from arena_engine.general.view import GeneralView
from arena_protocol.channels import MAX_BATCH
from arena_protocol.phrases import CANNOT_READ
from arena_protocol.turns import decode_response, encode_error, encode_hello, encode_move, with_note

# `run_batch` answers nothing until it has a move for every turn, so its batches have to fit on one clock.
BATCH_SIZE: Final = 256
_MOVE_NUMBERS: Final = range(2**31)

Choice = SupportsIndex | str
OnResult = Callable[[Result], object]
_Answerer = Callable[[list[bytes], float], Iterator[bytes]]


def run(
    choose: Callable[[Turn], Choice] | Callable[[Turn], Awaitable[Choice]],
    games: Iterable[str] | None = None,
    name: str | None = None,
    *,
    on_result: OnResult | None = None,
    batch_size: int = MAX_BATCH,
) -> None:
    """Plays until the arena has no more matches. `choose(turn)` returns one of `turn.legal`, or a move's text.

    An exception in `choose` costs that match alone. `games` are those the bot plays (default: all), `name` is what
    it is called if it dials in, and `on_result` hears how each match ended. With `async def choose`, up to
    `batch_size` turns are under way at once.
    """
    if inspect.iscoroutinefunction(choose):
        _play(_answering_together(choose), games, name, on_result, batch_size)
        return
    plain = cast(Callable[[Turn], Choice], choose)

    def answer(turns: list[bytes], received: float) -> Iterator[bytes]:
        for message in turns:
            yield _ask(plain, Turn(message, received))

    _play(answer, games, name, on_result, batch_size)


def run_batch(
    choose_batch: Callable[[list[Turn]], Iterable[Choice]],
    games: Iterable[str] | None = None,
    name: str | None = None,
    *,
    on_result: OnResult | None = None,
    batch_size: int = BATCH_SIZE,
) -> None:
    """Like `run`, but `choose_batch(turns)` gets up to `batch_size` turns of one game, and returns a move for each.

    If it raises, each of those turns is asked again alone, so that only the ones that raise cost a match.
    """

    def choose_all(turns: list[Turn]) -> Sequence[Choice]:
        choices = list(choose_batch(turns.copy()))
        if len(choices) != len(turns):
            raise ValueError(f"choose_batch returned {len(choices)} moves for {len(turns)} turns")
        return choices

    def answer(messages: list[bytes], received: float) -> Iterator[bytes]:
        by_game: dict[str, list[Turn]] = {}
        for message in messages:
            turn = Turn(message, received)
            by_game.setdefault(turn.game, []).append(turn)
        for turns in by_game.values():
            try:
                answers = [_answer(turn, choice) for turn, choice in zip(turns, choose_all(turns), strict=True)]
            except Exception as error:
                answers = [_failure(turns[0], error)] if len(turns) == 1 else []
            yield from answers or (_ask(lambda alone: choose_all([alone])[0], turn.afresh()) for turn in turns)

    _play(answer, games, name, on_result, batch_size)


def _answering_together(choose: Callable[[Turn], Awaitable[Choice]]) -> _Answerer:
    import asyncio  # It would add to every other bot's start.

    # One loop for the bot's whole life, because clients keep their connections on it.
    loop = asyncio.new_event_loop()

    async def ask(turn: Turn) -> bytes:
        try:
            choice = await choose(turn)
        except Exception as error:
            return _failure(turn, error)
        return _answer(turn, choice)

    def answer(turns: list[bytes], received: float) -> Iterator[bytes]:
        waiting = {loop.create_task(ask(Turn(message, received))) for message in turns}
        while waiting:
            done, waiting = loop.run_until_complete(asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED))
            yield from (task.result() for task in done)

    return answer


def _play(
    answer: _Answerer, games: Iterable[str] | None, name: str | None, on_result: OnResult | None, batch_size: int
) -> None:
    game_ids = [game_id(game) for game in ([games] if isinstance(games, str) else games or ())]
    address = referee_address(shlex.quote(sys.argv[0]))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # or a bot that is killed would lose its last prints
    with connected(address) as connection:
        connection.send(encode_hello(game_ids, batch_size, name or ""))
        outbox = Outbox(connection.send)
        for response in connection.responses():
            turns, results = decode_response(response)
            if on_result:
                _report(results, on_result)
            if turns:
                with outbox:
                    for made in answer(turns, time.monotonic()):
                        outbox.answers.append(made)


def _report(results: list[bytes], on_result: OnResult) -> None:
    for message in results:
        try:
            on_result(Result.decode(message))
        except Exception:
            traceback.print_exc()


def _ask(choose: Callable[[Turn], Choice], turn: Turn) -> bytes:
    try:
        choice = choose(turn)
    except Exception as error:
        return _failure(turn, error)
    return encode_move(turn.id, choice) if type(choice) is Move and not turn.noted else _answer(turn, choice)


def _answer(turn: Turn, choice: Choice) -> bytes:
    """Checks only that the choice is a move. The referee checks that it is legal."""
    try:
        move = _parse_move(turn, choice) if isinstance(choice, str) else operator.index(choice)
        if move in _MOVE_NUMBERS and not isinstance(choice, bool):
            return _noted(turn, encode_move(turn.id, move))
    except (TypeError, ValueError):
        pass
    return _error(turn, f"The bot returned {reprlib.repr(choice)}, which is not a move. Return one of turn.legal.")


def _parse_move(turn: Turn, text: str) -> int:
    if turn.game in GAMES:
        return GAMES[turn.game].parse_move(text)
    if (place := find_text(text, [move.text for move in turn.legal])) is None:
        raise ValueError(text)
    return int(turn.legal[place])


def _is_for_the_five(turn: Turn, error: Exception) -> bool:
    """Whether the bot took a general game for one of the five: it asked for their fields, or looked the game up."""
    if isinstance(error, AttributeError):
        return isinstance(error.obj, GeneralView) and any(
            error.name in game.view_type.field_names() for game in GAMES.values()
        )
    if isinstance(error, KeyError):
        return error.args == (turn.game,)
    return isinstance(error, NoCards) or (isinstance(error, ArenaError) and quoted(turn.game) in str(error))


def _failure(turn: Turn, error: Exception) -> bytes:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    if turn.game not in GAMES and _is_for_the_five(turn, error):
        text += f"\n{CANNOT_READ} {turn.game}: {type(error).__name__}: {' '.join(str(error).split())}"
    return _error(turn, text)


def _error(turn: Turn, text: str) -> bytes:
    print(text, file=sys.stderr)
    return _noted(turn, encode_error(turn.id, text))


def _noted(turn: Turn, answer: bytes) -> bytes:
    return with_note(answer, *turn.noted) if turn.noted else answer
