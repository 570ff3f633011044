"""From the results of matches to rating tables.

`results` goes in and `table` comes out, by way of `build`. Showing a stored table (`table`, `standing`, `report`)
needs neither numpy nor scipy, so nothing is imported here.
"""
