-- People, their teams and sessions, every submission's time, and challenges. An account becomes a team of one.
ALTER TABLE accounts RENAME TO teams;  -- So that `versions` refers to the teams.
CREATE TABLE people (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT NOT NULL DEFAULT '',
    team TEXT NOT NULL REFERENCES teams,
    role TEXT NOT NULL,               -- entrant or organiser
    on_roster INTEGER NOT NULL DEFAULT 0,
    token_hash BLOB UNIQUE,           -- null once revoked
    created REAL NOT NULL
);
INSERT INTO people (id, name, team, role, token_hash, created)
    SELECT name, name, name, iif(organiser, 'organiser', 'entrant'), token_hash, created FROM teams;
CREATE TABLE new_teams (name TEXT PRIMARY KEY, created REAL NOT NULL, chosen_bot TEXT, chosen_version INTEGER);
INSERT INTO new_teams SELECT name, created, chosen_bot, chosen_version FROM teams;
DROP TABLE teams;
ALTER TABLE new_teams RENAME TO teams;
CREATE INDEX people_by_team ON people (team);
CREATE TABLE access_codes (
    hash BLOB PRIMARY KEY,
    kind TEXT NOT NULL,               -- link, session, invitation or join
    holder TEXT NOT NULL,             -- a person's id; for an invitation, a team; for the join link, empty
    expires REAL NOT NULL
);
CREATE INDEX access_codes_by_holder ON access_codes (holder);

ALTER TABLE versions ADD COLUMN renewed REAL NOT NULL DEFAULT 0;  -- its latest submission; `created` is its first
ALTER TABLE versions ADD COLUMN entered REAL;  -- its latest submission that counts for a final, if one does
ALTER TABLE versions ADD COLUMN failed_match TEXT;  -- JSON: the match in which it failed its trial
UPDATE versions SET renewed = created, entered = created;
CREATE INDEX versions_by_owner ON versions (owner);
CREATE TABLE submissions (
    bot TEXT NOT NULL,
    version INTEGER NOT NULL,
    time REAL NOT NULL,
    person TEXT                       -- null if it is not known
);
CREATE INDEX submissions_by_version ON submissions (bot, version);
INSERT INTO submissions SELECT bot, version, created, NULL FROM versions WHERE kind = 'upload';

CREATE TABLE challenges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    team TEXT NOT NULL REFERENCES teams,
    bot TEXT NOT NULL,
    version INTEGER NOT NULL,
    rival TEXT NOT NULL,
    rival_version INTEGER,            -- null for a house bot
    setup TEXT NOT NULL,              -- JSON
    deals INTEGER NOT NULL,
    created REAL NOT NULL,
    matches TEXT,                     -- JSON; null until it is over
    output TEXT NOT NULL DEFAULT ''
);
CREATE INDEX challenges_by_team ON challenges (team);
