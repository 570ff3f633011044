-- General games, by content, so that their matches replay whatever becomes of their files.
CREATE TABLE games (
    digest TEXT PRIMARY KEY,
    description TEXT NOT NULL,        -- JSON
    archive BLOB NOT NULL             -- a zip of its files
);
ALTER TABLE events ADD COLUMN digest TEXT NOT NULL DEFAULT '';  -- empty for the five
