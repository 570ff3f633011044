"""The plain data that every other folder shares: settings, entrants, deals, matches, faults and keys."""
