"""What a tournament will cost. The fields are the keys of `--plan --json`."""

from pydantic import BaseModel


class GameEstimate(BaseModel):
    game: str
    matches: int
    error: float | None = None
    """Half the width of a rating's 95% interval, if the bots are even and play equally often."""


class Estimate(BaseModel):
    schedule: str
    bots: int
    workers: int
    matches: int
    seconds: float | None = None
    """None if some game could not be timed."""
    seconds_at_most: float
    """If every move takes all the time that the clock gives."""
    games: list[GameEstimate]
