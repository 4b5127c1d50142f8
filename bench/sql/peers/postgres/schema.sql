CREATE EXTENSION file_fdw;
CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;

-- Fixed widths come first, to spare padding.
CREATE TYPE event AS (
    ts timestamptz, request_bytes bigint, retry_after integer, duration_ms integer, asn integer, status smallint,
    replayed boolean, id text COLLATE "C", ip text COLLATE "C", method text COLLATE "C", path text COLLATE "C",
    tenant text COLLATE "C", key text COLLATE "C", journey text, error text, "limit" text, idempotency_key text,
    body_hash text, content_type text, user_agent text, country text
);

-- Its one index is the one that the job needs. A product would want more, for look-ups.
CREATE TABLE events (LIKE event, route text COLLATE "C", PRIMARY KEY (ts, id));

CREATE VIEW requests AS
SELECT *, date_bin('1 minute', ts, 'epoch') AS minute, date_bin('1 second', ts, 'epoch') AS second FROM events;
