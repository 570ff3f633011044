"""The Python packages that a bot.toml asks for, installed once on each machine into a folder of the cache.

Only wheels are taken, because unpacking one runs none of its code.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Final

from filelock import FileLock

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files.launch import bot_environment
from arena_tournaments.bot_files.limits import MIB
from arena_tournaments.model.cache_folder import cache_folder
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.model.text import printable

MAX_BYTES: Final = 8192 * MIB
MAX_SECONDS: Final = 1200
# The kit needs these, and a bot's own copy would come first on its path.
_PINNED: Final = ("grpcio", "h2", "protobuf", "librt")
_POLL_SECONDS: Final = 1.0
# A bot that fails to start is started again several times, and would be refused each time.
_REMEMBER_SECONDS: Final = 300
_refusals: dict[Path, tuple[float, str]] = {}


def installed(requirements: Sequence[str]) -> Path | None:
    """The folder with these packages. Raises ArenaError if they are at fault, and HostFailure if this machine is."""
    if not requirements:
        return None
    pins = [f"{name}=={metadata.version(name)}" for name in _PINNED]
    wanted = json.dumps([sorted(requirements), pins, sysconfig.get_config_var("EXT_SUFFIX")])
    entry = cache_folder() / hashlib.sha256(wanted.encode()).hexdigest()
    if not (entry / "packages").is_dir():
        with FileLock(entry.with_name("requirements.lock")):
            _install_once(requirements, pins, entry)
    os.utime(entry)
    return entry / "packages"


def path_variable(requirements: Sequence[str]) -> dict[str, str]:
    """What lets a bot outside the sandbox import them."""
    if not (folder := installed(requirements)):
        return {}
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}


def _install_once(requirements: Sequence[str], pins: Sequence[str], entry: Path) -> None:
    until, refusal = _refusals.get(entry, (0.0, ""))
    if time.monotonic() < until:
        raise ArenaError(refusal)
    if (entry / "packages").is_dir():
        return
    try:
        with tempfile.TemporaryDirectory(prefix=".installing-", dir=entry.parent) as name:
            scratch = Path(name)
            if problem := _judged(requirements, pins, scratch):
                refusal = f"its requirements cannot be installed: {problem}"
                _refusals[entry] = time.monotonic() + _REMEMBER_SECONDS, refusal
                raise ArenaError(refusal)
            entry.mkdir(exist_ok=True)
            (scratch / "packages").rename(entry / "packages")
    except OSError as error:
        raise HostFailure(f"packages cannot be installed here: {error}") from None


def _judged(requirements: Sequence[str], pins: Sequence[str], scratch: Path) -> str:
    """What is wrong with the requirements. They are blamed only if they fail twice, and a sound one works between."""
    if not _pip(requirements, pins, scratch):
        return ""
    if ours := _pip([pins[-1]], pins, scratch):
        raise HostFailure(f"pip cannot install packages here: {ours}")
    return _pip(requirements, pins, scratch)


def _pip(requirements: Sequence[str], pins: Sequence[str], scratch: Path) -> str:
    """Fills `scratch/packages`, or says why not."""
    target, constraints, log = scratch / "packages", scratch / "constraints.txt", scratch / "pip.log"
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(mode=0o755)
    constraints.write_text("\n".join(pins))
    command = [sys.executable, "-P", "-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check"]
    command += ["--no-cache-dir", "--only-binary", ":all:", "--no-warn-conflicts", "--constraint", str(constraints)]
    command += ["--target", str(target), "--", *requirements]
    environment = {**bot_environment(), "TMPDIR": str(scratch)}
    with (
        log.open("wb") as output,
        subprocess.Popen(command, cwd=scratch, env=environment, stdout=output, stderr=output, umask=0o022) as pip,
    ):
        try:
            excess = _watch(pip, scratch)
        finally:
            pip.kill()
    if excess or not pip.returncode:
        return excess
    lines = printable(log.read_text(errors="replace"), keep="\n").splitlines()
    cause = next((line for line in lines if line.startswith("ERROR: ")), lines[-1] if lines else "pip failed")
    if "OSError" in cause:
        raise HostFailure(f"pip cannot install packages here: {cause[:300]}")
    return cause.removeprefix("ERROR: ").partition(" (from versions")[0][:300] + ". Only wheels are installed."


def _watch(pip: "subprocess.Popen[bytes]", scratch: Path) -> str:
    """Waits for pip, or for a limit that it passes."""
    for _ in range(int(MAX_SECONDS / _POLL_SECONDS)):
        with suppress(subprocess.TimeoutExpired):
            pip.wait(_POLL_SECONDS)
        # pip moves files while they are counted, which du puts up with.
        used = subprocess.run(["du", "-sk", scratch], capture_output=True, text=True).stdout.partition("\t")[0]
        if int(used or 0) * 1024 > MAX_BYTES:
            return f"they take more than {MAX_BYTES // MIB:,} MiB."
        if pip.returncode is not None:
            return ""
    raise HostFailure(f"pip took more than {MAX_SECONDS // 60} minutes")
