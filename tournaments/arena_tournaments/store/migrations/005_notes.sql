-- Bots' parameters, and the notes that they attach to their moves.
ALTER TABLE entrants ADD COLUMN params TEXT NOT NULL DEFAULT '';  -- as in its name
ALTER TABLE replays ADD COLUMN notes TEXT;  -- JSON
ALTER TABLE tallies ADD COLUMN note_bytes INTEGER NOT NULL DEFAULT 0;
CREATE TABLE note_totals (
    event INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    name TEXT NOT NULL,
    moves INTEGER NOT NULL,           -- that had a number of this name
    total REAL NOT NULL,
    PRIMARY KEY (event, entrant, name)
) WITHOUT ROWID;
