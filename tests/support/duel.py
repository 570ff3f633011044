"""Duel, the toy game of docs/adding-a-game.md, run from that page as plain Python."""

from support import ROOT
from support.manual import blocks_of

BLOCKS = blocks_of((ROOT / "docs" / "adding-a-game.md").read_text())
RULES_FILE = "engine/arena_engine/games/duel.py"

# Its classes belong to this module, so that a view can be pickled.
exec(next(block.text for block in BLOCKS if block.file_name == RULES_FILE), globals())
DUEL = globals()["GAME"]
