"""What a schedule has found out that no table shows. It is stored with each round."""

from typing import Final

from pydantic import BaseModel

FINAL: Final = "Final"

# For each bot that has any, by its label: the chance that it truly belongs in each of the top places.
Chances = dict[str, list[float]]


class Contender(BaseModel):
    """One bot at one table of a knockout."""

    bot: str
    seed: int
    lead: float | None = None
    """Its Elo above the table's mean, averaged over the games. None until the table is decided."""
    disqualified: bool = False


class Heat(BaseModel):
    """One table of a knockout. Once it is decided, its bots are in their finishing order."""

    bots: list[Contender]
    go_on: int
    deals: int = 0
    """In each game."""
    decided: bool = False
    close: bool = False
    """Whether it was still too close to call when it had had all the deals that it could."""


class Stage(BaseModel):
    """One round of a knockout's bracket."""

    name: str
    heats: list[Heat]
    byes: list[Contender] = []
    first_round: int
    """How many of the tournament's rounds of deals came before it."""

    @property
    def is_decided(self) -> bool:
        return all(heat.decided for heat in self.heats)

    @property
    def winner(self) -> str | None:
        if self.name != FINAL or not self.is_decided:
            return None
        return next((each.bot for each in self.heats[0].bots if not each.disqualified), None)


class Findings(BaseModel):
    # A race's chances in each event, by its id, and overall.
    chances: dict[int, Chances] = {}
    overall_chances: Chances = {}
    bracket: list[Stage] = []
