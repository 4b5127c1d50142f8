-- The feeds of each API, and how they are doing.

CREATE TABLE sources (
    api text NOT NULL REFERENCES apis,
    name text NOT NULL,
    -- Null for the preset of this name.
    toml text,
    -- Rises with each change to the file or the key table, so that a replica knows when to read them again.
    revision bigint NOT NULL DEFAULT 0,
    -- The latest post, to within a second, and how old its newest event was. Imports set neither.
    last_received timestamptz,
    lag_ms bigint,
    PRIMARY KEY (api, name)
);

CREATE TABLE source_keys (
    api text NOT NULL,
    source text NOT NULL,
    fingerprint text NOT NULL,
    tenant text NOT NULL,
    PRIMARY KEY (api, source, fingerprint),
    FOREIGN KEY (api, source) REFERENCES sources ON DELETE CASCADE
);

-- A day's lines that a source could not read. The samples have all but their outline blanked.
CREATE TABLE rejections (
    api text NOT NULL,
    source text NOT NULL,
    day date NOT NULL,
    reason text NOT NULL,
    lines bigint NOT NULL,
    last_seen timestamptz NOT NULL,
    samples text[] NOT NULL,
    PRIMARY KEY (api, source, day, reason),
    FOREIGN KEY (api, source) REFERENCES sources ON DELETE CASCADE
);

CREATE TYPE lack AS ENUM (
    'route', 'milliseconds', 'ip', 'tenant', 'key', 'id', 'journey', 'error', 'idempotency_key', 'body_hash'
);

-- Derived, by minute, hour and day. A row without a lack counts all of the source's events.
CREATE TABLE feeds (
    api text COLLATE "C" NOT NULL,
    grain grain NOT NULL,
    start timestamptz NOT NULL,
    source bigint NOT NULL,
    lack lack,
    events bigint NOT NULL,
    open_verdicts bigint NOT NULL
);
CREATE INDEX ON feeds (api, grain, start);

CREATE FUNCTION feeds_in(of_api text, spans span[]) RETURNS SETOF feeds LANGUAGE sql STABLE AS $$
    SELECT found.* FROM unnest(spans) AS span, LATERAL (
        SELECT * FROM feeds WHERE api = of_api AND grain = span.grain AND start >= since AND start < until
    ) found
$$;
