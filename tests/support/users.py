"""Running a command as an ordinary user when the tests run as root."""

import os
import sys
from pathlib import Path

from support import ROOT

ORDINARY_USER = 54321


def as_ordinary_user():
    """Drops root. The private folders around Python and the checkout give way to open ones that hold just those."""
    needed = sorted({Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve(), ROOT})
    closed = {path: [above for above in path.parents if not above.stat().st_mode & 0o001] for path in needed}
    words = ["bwrap", "--dev-bind", "/", "/"]
    for folder in {folders[-1] for folders in closed.values() if folders}:
        words += ["--tmpfs", folder]
    for path in (path for path in needed if closed[path]):
        words += ["--dir", path.parent, "--ro-bind", path, path]
    ids = [f"--reuid={ORDINARY_USER}", f"--regid={ORDINARY_USER}", "--clear-groups", "--inh-caps=-all"]
    return [*words, "--cap-add", "ALL", "setpriv", *ids]


def give_to_ordinary_user(folder):
    for owned in (folder, *folder.rglob("*")):
        os.lchown(owned, ORDINARY_USER, ORDINARY_USER)
