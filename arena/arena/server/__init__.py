"""Puts a server together: the contest, its two fronts, and the thread that plays."""
