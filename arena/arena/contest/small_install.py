"""The wheel that a server hands to entrants: its own code, asking only for the libraries that their commands use."""

import hashlib
import io
import re
import zipfile
from base64 import urlsafe_b64encode
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError

LIBRARIES: Final = (
    *("charset-normalizer", "filelock", "grpcio", "h2", "hyperframe", "librt", "mypy-extensions"),
    *("packaging", "protobuf", "psutil", "pydantic", "rich", "typer"),
)
_PACKAGES: Final = ("arena", "arena_tournaments", "arena_bots", "arena_protocol", "arena_engine")
# A visitor gets no file of another kind that happens to lie in a checkout, such as a key or a database.
_SUFFIXES: Final = (".py", ".pyi", ".typed", ".proto", ".sql", ".bin")
_STEM: Final = f"card_arena-{metadata.version('card-arena')}"
# The engine's compiled modules are left out, so one wheel suits every platform and Python.
FILE_NAME: Final = f"{_STEM}-py3-none-any.whl"
PATH: Final = f"/install/{FILE_NAME}"


@cache
def wheel() -> bytes:
    files = {name: path.read_bytes() for name, path in sorted(_sources().items())}
    files |= {f"{_STEM}.dist-info/{name}": text.encode() for name, text in _description().items()}
    record = f"{_STEM}.dist-info/RECORD"
    lines = [f"{name},sha256={_checksum(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def check_full_install(command: str) -> None:
    if "Generator: card-arena" in (_installed().read_text("WHEEL") or ""):
        raise ArenaError(
            f"`arena {command}` needs libraries that the small install leaves out. "
            "For everything, run `pip install .` in a clone of Card Arena."
        )


def _installed() -> metadata.Distribution:
    return metadata.distribution("card-arena")


def _sources() -> dict[str, Path]:
    """By their names in the wheel."""
    from arena_bots.scaffold import starters_folder  # It loads the kit and protobuf, which slow every command.

    folders = {name: Path(import_module(name).__path__[0]) for name in _PACKAGES}
    found = {
        f"{name}/{path.relative_to(folder).as_posix()}": path
        for name, folder in folders.items()
        for path in folder.rglob("*")
        if path.suffix in _SUFFIXES
    }
    starters = [path for path in starters_folder().rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    return found | {f"arena_bots/starters/{path.relative_to(starters_folder()).as_posix()}": path for path in starters}


def _description() -> dict[str, str]:
    full = _installed()
    needed = [each for each in full.requires or () if re.split(r"[^\w-]", each)[0] in LIBRARIES and ";" not in each]
    fields = [f"{key}: {full.metadata[key]}" for key in ("Name", "Version", "Summary", "Requires-Python")]
    return {
        "METADATA": "\n".join(["Metadata-Version: 2.1", *fields, *(f"Requires-Dist: {each}" for each in needed), ""]),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: card-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": full.read_text("entry_points.txt") or "",
        "licenses/LICENSE": full.read_text("licenses/LICENSE") or "",
    }


def _checksum(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
