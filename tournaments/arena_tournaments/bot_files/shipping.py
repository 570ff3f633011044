"""An entrant's files: where a worker on this machine finds them, and the archive that other machines are sent."""

import asyncio
import zipfile
from functools import lru_cache
from pathlib import Path

from arena_tournaments.bot_files import BotPackage, load_bot, materialise, pack
from arena_tournaments.bot_files.build import program_of
from arena_tournaments.bot_files.languages import language_of
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.faults import HostFailure


def kept_program(archive: Path) -> Path:
    """Where a server keeps what it built from an uploaded source file."""
    return archive.parent.with_name("built") / archive.name


def awaits_build(entrant: Entrant) -> bool:
    """Whether it is an uploaded source file, of which the server has no program."""
    return (
        entrant.kind is Kind.UPLOAD
        and _is_source_file(entrant.source)
        and not kept_program(Path(entrant.source)).exists()
    )


@lru_cache(maxsize=10_000)
def _is_source_file(path: str) -> bool:
    """An upload's path holds its digest, so the answer never changes. Teams' pages ask every second or two."""
    with zipfile.ZipFile(path) as archive:
        first, *others = archive.namelist()
    return not others and (language := language_of(first)) is not None and language.is_built


def archive_of(entrant: Entrant) -> bytes:
    """For a source file, this is its program, so a node needs no compiler."""
    if entrant.kind is Kind.LOCAL:
        return pack(_local(entrant))
    if awaits_build(entrant):
        raise HostFailure(f"the program of {entrant.name} is missing, and has yet to be built again")
    program = kept_program(Path(entrant.source))
    return (program if program.exists() else Path(entrant.source)).read_bytes()


async def locate_here(entrant: Entrant) -> BotPackage:
    """A local bot runs where it lies; an upload is unpacked once."""
    if entrant.kind is Kind.LOCAL and not load_bot(entrant.source).language:
        return load_bot(entrant.source)
    return await asyncio.to_thread(_unpacked, entrant)


def _unpacked(entrant: Entrant) -> BotPackage:
    return _local(entrant) if entrant.kind is Kind.LOCAL else materialise(entrant.digest, lambda: archive_of(entrant))


def _local(entrant: Entrant) -> BotPackage:
    package = load_bot(entrant.source)
    return program_of(package, trusted=False, digest=entrant.digest) if package.language else package
