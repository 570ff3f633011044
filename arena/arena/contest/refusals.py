"""The ways in which the contest says no. Each front maps them to its own statuses."""

from arena_engine.errors import ArenaError


class NotSignedIn(ArenaError):
    """There is no valid token or session."""


class WrongSecret(NotSignedIn):
    """A token or a link is not valid, and may have been a guess."""


class Forbidden(ArenaError):
    """The caller is known, and lacks the right."""


class NotFound(ArenaError):
    """There is no such bot, tournament or match."""


class NotNow(ArenaError):
    """The request is sound, but the contest's state rules it out, as after the deadline."""


class NameTaken(ArenaError):
    """The name belongs to something else."""


class OverLimit(ArenaError):
    """The caller has used up an allowance."""


class TooSlow(ArenaError):
    """The caller stopped sending."""
