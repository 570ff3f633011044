"""Schedules, the referee, bot processes, workers, the store and ratings."""
