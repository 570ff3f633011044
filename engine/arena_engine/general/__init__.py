"""General games: those that are not compiled in, but come from a file of plain Python or from OpenSpiel."""
