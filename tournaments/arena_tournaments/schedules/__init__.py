"""Who plays whom: one module for each schedule."""
