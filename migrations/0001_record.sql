-- The record: what Headroom was told. Everything else can be derived from it again.

CREATE TABLE apis (
    name text PRIMARY KEY,
    -- Rises with every analysis, so that a page knows when it is stale.
    revision bigint NOT NULL DEFAULT 0,
    -- Keys the hashes that tenants are shown.
    salt uuid NOT NULL DEFAULT gen_random_uuid(),
    -- Null keeps its events for ever.
    retention_days integer DEFAULT 90 CHECK (retention_days > 0)
);

CREATE TABLE policies (
    api text NOT NULL REFERENCES apis,
    -- Null for the first version, which covers all earlier time.
    effective timestamptz,
    toml text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE NULLS NOT DISTINCT (api, effective)
);

-- Some of one minute's events, as a Parquet file compressed with zstd.
CREATE TABLE blocks (
    api text COLLATE "C" NOT NULL,
    minute timestamptz NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    -- The time of its earliest event.
    since timestamptz NOT NULL,
    -- A hash of the name of the source that all its events are from.
    source bigint NOT NULL,
    events bigint NOT NULL,
    -- The 429s among them, by which a flood is known before it is decoded.
    refusals bigint NOT NULL,
    parquet bytea NOT NULL,
    -- Retention counts from here, so that an old log is not deleted as it arrives.
    received timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (api, minute, id)
);
-- It is compressed already.
ALTER TABLE blocks ALTER parquet SET STORAGE EXTERNAL;

-- Minutes that wait for analysis. There is no unique key: ingest only ever appends, so it neither
-- waits for an analysis nor has its mark deleted by one that did not see its block.
CREATE TABLE marks (
    api text COLLATE "C" NOT NULL,
    minute timestamptz NOT NULL,
    failures integer NOT NULL DEFAULT 0,
    not_before timestamptz NOT NULL DEFAULT '-infinity',
    -- Set if only its hits' journeys have changed, so that its blocks need not be read.
    is_relink boolean NOT NULL DEFAULT false
);
CREATE INDEX ON marks (api, minute);
