-- Schedules and their rounds.
ALTER TABLE tournaments ADD COLUMN schedule TEXT NOT NULL DEFAULT 'round-robin';
ALTER TABLE tournaments ADD COLUMN schedule_settings TEXT NOT NULL DEFAULT '{}';  -- JSON
ALTER TABLE tournaments ADD COLUMN endless INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tournaments ADD COLUMN anchor TEXT;  -- the bot whose rating holds the scale
ALTER TABLE tournaments ADD COLUMN trouble TEXT NOT NULL DEFAULT '';  -- the failure of ours that holds it up
ALTER TABLE tournaments ADD COLUMN copied REAL;  -- in a backup made while it was unfinished: when
ALTER TABLE tournaments ADD COLUMN copied_after INTEGER;  -- and the id of the last match stored by then
UPDATE tournaments SET schedule = 'ladder', endless = 1, anchor = 'greedy' WHERE name = 'ladder';
ALTER TABLE events ADD COLUMN scheduled INTEGER NOT NULL DEFAULT 0;  -- deals in the stored rounds
DROP TABLE voids;  -- A deal that a failure of ours spoiled is simply still to play.
CREATE TABLE rounds (
    tournament INTEGER NOT NULL REFERENCES tournaments,
    number INTEGER NOT NULL,          -- from 1
    fixtures TEXT NOT NULL,           -- JSON
    PRIMARY KEY (tournament, number)
);
CREATE TABLE later_keys (
    tournament INTEGER NOT NULL REFERENCES tournaments,
    first_deal INTEGER NOT NULL,      -- in every event, the deals from this number on come from this key
    key BLOB NOT NULL,
    PRIMARY KEY (tournament, first_deal)
);
