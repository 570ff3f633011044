-- A store's version is the number of these steps that it has had. Never edit a step that has been released.
CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,              -- running, finished or cancelled
    on_server INTEGER NOT NULL,       -- whether a server carries on with it when it starts
    key BLOB NOT NULL,
    move_time REAL NOT NULL,
    bank REAL NOT NULL,
    start_time REAL NOT NULL,
    sandboxed INTEGER NOT NULL,
    created REAL NOT NULL
);
CREATE TABLE entrants (
    tournament INTEGER NOT NULL REFERENCES tournaments,
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    source TEXT NOT NULL,
    digest TEXT NOT NULL,
    version INTEGER,
    owner TEXT,
    games TEXT NOT NULL,              -- JSON list
    manifest TEXT,                    -- JSON: a local bot's files
    hidden INTEGER NOT NULL DEFAULT 0,
    log TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (tournament, id)
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    tournament INTEGER NOT NULL REFERENCES tournaments,
    game TEXT NOT NULL,
    players INTEGER NOT NULL,
    options TEXT NOT NULL,            -- JSON
    deals_each INTEGER NOT NULL,
    planned INTEGER NOT NULL,         -- deals; 0 on a ladder
    played INTEGER NOT NULL DEFAULT 0,
    next_deal INTEGER NOT NULL DEFAULT 0,  -- on a ladder, the first number that was never given out
    revision INTEGER NOT NULL DEFAULT 0    -- goes up whenever its table would change
);
CREATE TABLE schedules (
    event INTEGER PRIMARY KEY REFERENCES events,
    lineups TEXT NOT NULL,            -- JSON
    fillers TEXT NOT NULL             -- JSON
);
CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES events,
    deal INTEGER NOT NULL,
    rotation INTEGER NOT NULL,
    outcome BLOB NOT NULL,            -- little-endian int32: entrants, scores, ranks and fault marks, by seat
    faults TEXT,                      -- JSON
    UNIQUE (event, deal, rotation)
);
CREATE TABLE replays (match INTEGER PRIMARY KEY REFERENCES matches, data BLOB NOT NULL);
CREATE TABLE appearances (
    event INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    deal INTEGER NOT NULL,
    faulted INTEGER NOT NULL,
    PRIMARY KEY (event, entrant, deal)
) WITHOUT ROWID;
CREATE TABLE tallies (
    event INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    deals INTEGER NOT NULL,
    seconds REAL NOT NULL,
    moves INTEGER NOT NULL,
    PRIMARY KEY (event, entrant)
) WITHOUT ROWID;
CREATE TABLE faults (
    event INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    first_deal INTEGER NOT NULL,
    first_message TEXT NOT NULL,
    PRIMARY KEY (event, entrant, kind)
) WITHOUT ROWID;
CREATE TABLE voids (event INTEGER NOT NULL, deal INTEGER NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (event, deal));
CREATE TABLE blocks (
    event INTEGER NOT NULL,
    node TEXT NOT NULL,
    deals INTEGER NOT NULL,
    play_seconds REAL NOT NULL,
    start_seconds REAL NOT NULL
);
CREATE TABLE fits (event INTEGER PRIMARY KEY REFERENCES events, revision INTEGER NOT NULL, body TEXT NOT NULL);
CREATE TABLE history (
    event INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    deals INTEGER NOT NULL,           -- of this entrant, at the time
    time REAL NOT NULL,
    elo REAL NOT NULL,
    error REAL NOT NULL,
    PRIMARY KEY (event, entrant, deals)
) WITHOUT ROWID;

CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    organiser INTEGER NOT NULL,
    token_hash BLOB UNIQUE,           -- null once revoked
    created REAL NOT NULL,
    chosen_bot TEXT,
    chosen_version INTEGER
);
CREATE TABLE versions (
    bot TEXT NOT NULL,                -- owner/name
    version INTEGER NOT NULL,
    owner TEXT NOT NULL REFERENCES accounts,
    kind TEXT NOT NULL,               -- upload or dial-in
    digest TEXT NOT NULL,
    games TEXT NOT NULL,              -- JSON list
    state TEXT NOT NULL,              -- trial, active, rejected, replaced or retired
    verdict TEXT NOT NULL DEFAULT '',
    trial_log TEXT NOT NULL DEFAULT '',
    created REAL NOT NULL,
    PRIMARY KEY (bot, version)
);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
