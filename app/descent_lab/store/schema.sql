-- Storage format 1. A new database is made from this and then each migration.

CREATE TABLE datasets (
    id TEXT PRIMARY KEY,
    inline INTEGER NOT NULL, -- came with a run, and goes with the last run that uses it
    bytes INTEGER NOT NULL,
    created REAL NOT NULL
);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    dataset TEXT REFERENCES datasets,
    name TEXT,
    revoke_key TEXT, -- set for a share, which is frozen
    revision INTEGER NOT NULL,
    head INTEGER NOT NULL,
    last INTEGER NOT NULL, -- above head after a rewind
    work REAL NOT NULL, -- rough multiply-adds of a step, for queueing
    changed REAL NOT NULL
);
CREATE INDEX runs_by_dataset ON runs (dataset);

CREATE TABLE steps (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    step INTEGER NOT NULL,
    summary BLOB NOT NULL, -- JSON: the step's entry in the history
    body BLOB NOT NULL,
    PRIMARY KEY (run, step)
);

-- What several steps share (settings, edits, big arrays), under its SHA-256.
CREATE TABLE blobs (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    digest TEXT NOT NULL,
    step INTEGER NOT NULL, -- the first that needs it
    content BLOB NOT NULL,
    PRIMARY KEY (run, digest)
);
CREATE INDEX blobs_by_step ON blobs (run, step);

CREATE TABLE usage (dataset_bytes INTEGER NOT NULL);
INSERT INTO usage VALUES (0);
CREATE TRIGGER dataset_added AFTER INSERT ON datasets
BEGIN UPDATE usage SET dataset_bytes = dataset_bytes + new.bytes; END;
CREATE TRIGGER dataset_deleted AFTER DELETE ON datasets
BEGIN UPDATE usage SET dataset_bytes = dataset_bytes - old.bytes; END;
