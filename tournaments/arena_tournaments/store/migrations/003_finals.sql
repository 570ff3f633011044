-- Limits on a tournament's time, what its schedule has found, and the secrets that finals are dealt from.
ALTER TABLE tournaments ADD COLUMN terms TEXT NOT NULL DEFAULT '{}';  -- JSON
ALTER TABLE tournaments ADD COLUMN seconds_left REAL;  -- of its budget, if it has one
ALTER TABLE tournaments ADD COLUMN until REAL;  -- the time at which it ends, if it has one
ALTER TABLE tournaments ADD COLUMN workers INTEGER;  -- how many there were for its latest block
ALTER TABLE tournaments ADD COLUMN findings TEXT NOT NULL DEFAULT '{}';  -- JSON
ALTER TABLE events ADD COLUMN dropped INTEGER NOT NULL DEFAULT 0;  -- planned deals for which its time ran out
CREATE TABLE secrets (
    id INTEGER PRIMARY KEY,
    secret BLOB NOT NULL,
    published REAL NOT NULL,          -- when the commitment to it was
    tournament INTEGER REFERENCES tournaments,  -- null until a final takes it
    first_deal INTEGER,               -- it deals that final's deals from this number on
    digests TEXT                      -- JSON: the entries that went into the key with it
);
