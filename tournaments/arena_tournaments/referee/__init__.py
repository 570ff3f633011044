"""Plays blocks of deals: the matches, the bots' processes, their streams and their clocks."""
