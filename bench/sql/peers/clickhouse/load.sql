SET date_time_input_format = 'best_effort', max_insert_threads = 2, join_use_nulls = 1, use_variant_as_common_type = 0;

CREATE TABLE events (
    ts DateTime64(3, 'UTC'),
    id String,
    ip String,
    method LowCardinality(String),
    path String,
    status UInt16,
    tenant LowCardinality(String),
    key LowCardinality(String),
    journey String,
    error LowCardinality(String),
    retry_after UInt32,
    `limit` LowCardinality(String),
    idempotency_key String,
    body_hash String,
    replayed Bool,
    content_type LowCardinality(String),
    duration_ms UInt32,
    request_bytes UInt64,
    user_agent LowCardinality(String),
    asn UInt32,
    country LowCardinality(String),
    route LowCardinality(String) MATERIALIZED $route
) ENGINE = ReplacingMergeTree ORDER BY (ts, id);

-- Merging is put off until after the timing. FINAL drops repeats without it.
SYSTEM STOP MERGES events;

INSERT INTO events FROM INFILE '$log' FORMAT JSONEachRow;

CREATE VIEW requests AS
SELECT ts, id, ip, tenant, key, route, status, toStartOfMinute(ts) AS minute, toDateTime(ts) AS second FROM events FINAL;
