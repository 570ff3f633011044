-- A whole course: milestones, extensions, hidden bots, disqualifications, held-back results and the audit log.
ALTER TABLE teams ADD COLUMN extension REAL;  -- its own deadline, if it was given a later one
ALTER TABLE teams ADD COLUMN disqualified TEXT;  -- the reason; null unless it is
ALTER TABLE tournaments ADD COLUMN held_back INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entrants ADD COLUMN erased INTEGER NOT NULL DEFAULT 0;  -- its files are gone, and what it prints is not kept
ALTER TABLE versions ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;  -- the same for all versions of a bot
ALTER TABLE versions ADD COLUMN passed INTEGER NOT NULL DEFAULT 0;  -- whether it has ever passed a trial
UPDATE versions SET passed = kind = 'upload' AND (
    state IN ('active', 'replaced') OR (bot, version) IN (SELECT name, version FROM entrants WHERE version IS NOT NULL)
);

-- With the submissions, these two say what a team's entry was at any time.
CREATE TABLE choices (team TEXT NOT NULL REFERENCES teams, time REAL NOT NULL, bot TEXT NOT NULL, version INTEGER);
INSERT INTO choices SELECT name, 0, chosen_bot, chosen_version FROM teams WHERE chosen_bot IS NOT NULL;
CREATE TABLE retirements (bot TEXT NOT NULL, version INTEGER NOT NULL, time REAL NOT NULL);
INSERT INTO retirements SELECT bot, version, renewed FROM versions WHERE state = 'retired';

CREATE TABLE milestones (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    setup TEXT NOT NULL,              -- JSON
    opponent TEXT NOT NULL,
    opponent_version INTEGER,         -- null for a house bot
    target REAL NOT NULL,             -- a share, from 0 to 1
    due REAL NOT NULL,
    deals INTEGER NOT NULL,
    limits TEXT NOT NULL,             -- JSON: the clock
    key BLOB NOT NULL,
    practice_key BLOB NOT NULL,
    deals_were_read INTEGER NOT NULL DEFAULT 0  -- whether a team has fetched its secret deals
);
CREATE TABLE milestone_extensions (
    milestone INTEGER NOT NULL REFERENCES milestones,
    team TEXT NOT NULL REFERENCES teams,
    due REAL NOT NULL,
    PRIMARY KEY (milestone, team)
);
-- The same files have one attempt, whoever submitted them.
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    milestone INTEGER NOT NULL REFERENCES milestones,
    digest TEXT NOT NULL,
    practice INTEGER NOT NULL,
    mark TEXT,                        -- JSON; null until all its deals are in
    UNIQUE (milestone, digest, practice)
);
CREATE TABLE attempt_logs (attempt INTEGER PRIMARY KEY REFERENCES attempts, output TEXT NOT NULL);
CREATE TABLE attempt_deals (
    attempt INTEGER NOT NULL REFERENCES attempts,
    deal INTEGER NOT NULL,
    matches TEXT NOT NULL,            -- JSON
    PRIMARY KEY (attempt, deal)
);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    actor TEXT NOT NULL,              -- a person's id; empty for a command that opened the data folder
    action TEXT NOT NULL,
    team TEXT NOT NULL,               -- the team and the person concerned; either may be empty
    person TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX audit_by_actor ON audit (actor, time);

-- A mark goes to those who were in the team when it was due.
CREATE TABLE moves (person TEXT NOT NULL REFERENCES people, time REAL NOT NULL, from_team TEXT NOT NULL);
