"""One module per command or group of commands.

Each has `register(app)`, and imports anything heavy inside the command, so that `arena --help` stays quick.
"""

from typing import Final

# In the order of `arena --help`.
MODULES: Final = (
    *("run", "results", "rate", "site"),
    *("games", "play", "replay"),
    *("new", "check", "compare", "debug"),
    *("serve", "organise", "enter", "bots"),
    *("doctor", "bench", "cluster"),
)
