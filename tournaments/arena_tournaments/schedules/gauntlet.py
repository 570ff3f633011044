"""A round robin of only those line-ups that hold the challenger, whom its terms name."""

from arena_tournaments.schedules.round_robin import RoundRobin

SCHEDULE = RoundRobin
