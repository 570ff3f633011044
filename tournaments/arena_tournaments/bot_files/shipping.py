"""An entrant's files: where a worker on this machine finds them, and the archive that other machines are sent."""

import asyncio
from pathlib import Path

from arena_tournaments.bot_files import BotPackage, load_bot, materialise, pack
from arena_tournaments.model.entrants import Entrant, Kind


def archive_of(entrant: Entrant) -> bytes:
    return pack(load_bot(entrant.source)) if entrant.kind is Kind.LOCAL else Path(entrant.source).read_bytes()


async def locate_here(entrant: Entrant) -> BotPackage:
    """A local bot runs where it lies; an upload is unpacked once."""
    if entrant.kind is Kind.LOCAL:
        return load_bot(entrant.source)
    return await asyncio.to_thread(materialise, entrant.digest, lambda: archive_of(entrant))
