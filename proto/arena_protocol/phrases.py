"""Words to which the protocol gives a meaning."""

from typing import Final

# How the last line of an answer's error begins if the bot has met a game that it was not written for.
CANNOT_READ: Final = "cannot read"
