"""From the results of matches to rating tables.

`build` turns results into a `table`. Showing a stored table (`table`, `standing`, `report`)
needs neither numpy nor scipy, so nothing is imported here.
"""
