SET date_time_input_format = 'best_effort', join_use_nulls = 1, use_variant_as_common_type = 0,
    use_structure_from_insertion_table_in_table_functions = 1;

-- Each core parses and inserts a file of its own, which takes less work than sharing one.
SET input_format_parallel_parsing = 0, max_insert_threads = $cores,
    min_insert_block_size_rows = 262144, max_insert_block_size = 262144;

-- The job needs none of these.
SET optimize_on_insert = 0, materialize_statistics_on_insert = 0, insert_deduplicate = 0,
    input_format_defaults_for_omitted_fields = 0, input_format_null_as_default = 0;

-- With the status first, finding the refusals reads nothing else.
CREATE TABLE events (
    ts DateTime64(3, 'UTC'),
    id String,
    ip IPv6,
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
) ENGINE = ReplacingMergeTree ORDER BY (status, ts, id);

-- Merging is put off until after the timing. FINAL drops repeats without it.
SYSTEM STOP MERGES events;

INSERT INTO events SELECT * FROM file('$shares/*', JSONEachRow);

CREATE VIEW requests AS
SELECT ts, id, ip, tenant, key, route, status, toStartOfMinute(ts) AS minute, toDateTime(ts) AS second FROM events FINAL;
