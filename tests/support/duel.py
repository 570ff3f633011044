"""Duel, the compiled game of docs/adding-a-game.md, run as plain Python."""

import re

from support import ROOT

EXAMPLE = ROOT / "engine" / "example" / "duel"

# The three files share this module, so they need not import each other, and a view can be pickled.
for name in ("rules", "greedy", "__init__"):
    source = (EXAMPLE / f"{name}.py").read_text()
    exec(re.sub(r"(?m)^from arena_engine\.games\.duel.*$", "", source), globals())
DUEL = globals()["GAME"]
