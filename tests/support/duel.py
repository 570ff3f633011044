"""Duel, the compiled game of docs/adding-a-game.md, run from that page as plain Python."""

import re

from support import ROOT
from support.manual import blocks_of

BLOCKS = blocks_of((ROOT / "docs" / "adding-a-game.md").read_text().partition("\n## A compiled game")[2])
FILES = {block.file_name: block.text for block in BLOCKS}

# The three files share this module, so they need not import each other, and a view can be pickled.
for name in ("rules", "greedy", "__init__"):
    source = FILES[f"engine/arena_engine/games/duel/{name}.py"]
    exec(re.sub(r"(?m)^from arena_engine\.games\.duel.*$", "", source), globals())
DUEL = globals()["GAME"]
