"""A bot whose moves a language model chooses, through an OpenAI-compatible endpoint. See docs/language-models.md."""

import asyncio
import hashlib
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Final

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from arena_bots import kit
from arena_bots.turn import Move, Turn, bot_params

try:
    import openai
except ModuleNotFoundError:
    sys.exit("A language-model player needs the `llm` extra. In the arena's folder, run: pip install '.[llm]'")

__all__ = ["run"]

URL_VARIABLE: Final = "OPENAI_BASE_URL"
KEY_VARIABLE: Final = "OPENAI_API_KEY"
# Kept back from the clock, so that an endpoint that never answers is reported as such, and not as a slow bot.
_MARGIN: Final = 0.5
_RESENDS: Final = 5
_POLL_SECONDS: Final = 0.02
_NOTED_LENGTH: Final = 500

Prompt = Callable[[Turn], Sequence[Mapping[str, str]]]


class EndpointOutage(Exception):
    """The endpoint gave no usable reply in time, which says nothing about the model's play."""


class EndpointRefusal(Exception):
    """The endpoint refuses this request, as it does for a wrong key or model, or a prompt that is too long."""


class Settings(BaseModel):
    """The bot's parameters. Others are left for its `prompt` to read."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    url: str = Field(pattern="^https?://")
    model: str
    temperature: float | None = Field(default=None, ge=0)
    max_tokens: int = Field(default=512, ge=1)
    match_tokens: int | None = Field(default=None, ge=1)
    concurrency: int = Field(default=4, ge=1, le=256)
    tries: int = Field(default=3, ge=1, le=10)
    timeout: float = Field(default=60, gt=0)


def run(prompt: Prompt, games: Iterable[str] | None = None) -> None:
    """Plays, asking the model with the messages that `prompt(turn)` returns."""
    try:
        settings = Settings.model_validate({"url": os.environ.get(URL_VARIABLE, ""), **bot_params()})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        advice = {
            "url": f"Name the endpoint, as in {URL_VARIABLE}=http://127.0.0.1:8080/v1, or with the parameter url.",
            "model": "Name the model with a parameter, as in --bot DIR:model=NAME.",
        }
        sys.exit(advice.get(name, f"The parameter {name} is wrong. {first['msg']}."))
    player = Player(prompt, settings)
    kit.run(player.choose, games, on_result=lambda end: player.spent.pop((end.match_id, end.seat), None),
            batch_size=settings.concurrency)  # fmt: skip


def move_in(reply: str, legal: Sequence[Move]) -> tuple[Move | None, str]:
    """The legal move that a reply names, if any, and the words that were taken for its answer."""
    lines = [line for line in reply.rpartition("</think>")[2].splitlines() if line.strip()]
    marked = re.split(r"\bmove[\"'*\s]*:", "\n".join(lines), flags=re.IGNORECASE)
    answer = (marked[-1].strip().partition("\n")[0] if len(marked) > 1 else "".join(lines[-1:])).strip()
    for tidy in (str.strip, _bare, lambda text: _bare(text).casefold()):
        found = [move for move in legal if tidy(move.text) == tidy(answer)]
        if len(found) == 1:
            return found[0], answer
    return None, answer


def _bare(text: str) -> str:
    """Without the Markdown, quotes and full stop that models put around an answer."""
    return " ".join(text.split()).strip("*_`'\"“”{}. ")


class Player:
    def __init__(self, prompt: Prompt, settings: Settings) -> None:
        # Tokens, by match and seat.
        self.spent: Counter[tuple[str, int]] = Counter()
        self._prompt = prompt
        self._settings = settings
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._client = openai.AsyncOpenAI(
            base_url=settings.url, api_key=self._key or "none", timeout=settings.timeout, max_retries=_RESENDS
        )

    async def choose(self, turn: Turn) -> Move:
        messages, cap = [*self._prompt(turn)], self._settings.match_tokens
        for _ in range(self._settings.tries):
            if cap and self.spent[turn.match_id, turn.seat] >= cap:
                turn.note("The match's tokens are spent, so this move is random.", out_of_tokens=1)
                return turn.rng.choice(turn.legal)
            reply = await self._reply(turn, messages)
            move, answer = move_in(reply, turn.legal)
            if move is not None:
                return move
            turn.note(illegal_replies=1)
            wrong = f'"{answer[:100]}" is not a legal move.' if answer else "That names no move."
            # Whole lines, because a small model copies what it is shown, and would copy a description of one.
            choices = "\n".join(f"MOVE: {move.text}" for move in turn.legal)
            again = f"{wrong} Reply with just one of these lines:\n{choices}"
            messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": again}]
        turn.note("No reply named a legal move, so this move is random.", random_moves=1)
        return turn.rng.choice(turn.legal)

    async def _reply(self, turn: Turn, messages: Any) -> str:
        settings = self._settings
        try:
            async with asyncio.timeout(turn.time_left - _MARGIN), _slot(settings):
                completion = await self._client.chat.completions.create(
                    model=settings.model,
                    messages=messages,
                    max_completion_tokens=settings.max_tokens,
                    temperature=openai.omit if settings.temperature is None else settings.temperature,
                )
            message, usage = completion.choices[0].message, completion.usage
            reply = self._without_key(message.content or "")
            used = (int(usage.prompt_tokens), int(usage.completion_tokens)) if usage else (0, 0)
        except TimeoutError:
            raise self._outage(turn, "no reply came before the bot's clock ran out. Is move_time enough?") from None
        except openai.APIStatusError as error:
            if error.status_code >= 500 or error.status_code in (408, 409, 429):
                raise self._outage(turn, error.message) from None
            turn.note(refusals=1)
            raise EndpointRefusal(self._one_line(error.message)) from None
        except openai.APIError as error:
            raise self._outage(turn, error.message) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise self._outage(turn, "its reply is not a chat completion") from None
        self.spent[turn.match_id, turn.seat] += sum(used)
        # Servers differ in what they call a model's hidden thoughts.
        thoughts = getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None) or ""
        said = self._without_key(f"{thoughts}\n{reply}".strip())
        turn.note(said[-_NOTED_LENGTH:], requests=1, prompt_tokens=used[0], reply_tokens=used[1])
        return reply

    def _outage(self, turn: Turn, cause: str) -> EndpointOutage:
        turn.note(outages=1)
        return EndpointOutage(self._one_line(cause))

    def _one_line(self, text: str) -> str:
        return " ".join(self._without_key(text).split())[:300]

    def _without_key(self, text: str) -> str:
        """Some endpoints quote the key that they were sent."""
        return text.replace(self._key, "[key]") if self._key else text


@asynccontextmanager
async def _slot(settings: Settings) -> AsyncIterator[None]:
    """A bot has many processes, so the requests under way to an endpoint are counted by locks on files."""
    endpoint = hashlib.sha256(f"{os.getuid()} {settings.url}".encode()).hexdigest()[:16]
    paths = [Path(tempfile.gettempdir(), f"card-arena-llm-{endpoint}-{n}.lock") for n in range(settings.concurrency)]
    while not (lock := next(filter(None, map(_try_to_lock, paths)), None)):
        await asyncio.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


def _try_to_lock(path: Path) -> FileLock | None:
    with suppress(Timeout):
        lock = FileLock(path)
        lock.acquire(blocking=False)
        return lock
    return None
