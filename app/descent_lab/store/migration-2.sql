-- From storage format 1 to 2.

-- The SHA-256 of the key of the browser that it belongs to; NULL if it belongs to whoever has its id.
ALTER TABLE datasets ADD COLUMN owner TEXT;
ALTER TABLE runs ADD COLUMN owner TEXT;

-- Set while its steps are copied or erased, which takes many transactions. No request finds it.
ALTER TABLE runs ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;
