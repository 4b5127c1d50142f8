-- Storage format 2. Blocks have a checksum, state is kept in checkpoints, and usage and addresses are stored in parts.

-- Blocks of format 1 are Parquet files. The program converts them as it opens the database, some at a time.
ALTER TABLE blocks RENAME parquet TO data;
ALTER TABLE blocks
    ADD format smallint NOT NULL DEFAULT 1,
    -- The XXH3 hash of `data`.
    ADD checksum bigint NOT NULL DEFAULT 0,
    -- Set once `data` has been found not to match its checksum. Such a block is never read again.
    ADD damaged_at timestamptz;
ALTER TABLE blocks ALTER format DROP DEFAULT, ALTER checksum DROP DEFAULT;
CREATE INDEX blocks_to_convert ON blocks (api, minute) WHERE format = 1;
CREATE INDEX damaged_blocks ON blocks (api, minute) WHERE damaged_at IS NOT NULL;

-- One queue says what is out of date: a minute's analysis, only its hits' links, or the sums of its hour and day.
CREATE TYPE stage AS ENUM ('analyse', 'link', 'sum');
DROP FUNCTION usage_ever;
DROP TABLE marks, unsummed;

-- There is no unique key. Rows are only appended, so ingest neither waits for an analysis nor has its row deleted by
-- one that did not see its block.
CREATE TABLE pending_minutes (
    api text COLLATE "C" NOT NULL,
    minute timestamptz NOT NULL,
    stage stage NOT NULL DEFAULT 'analyse',
    failures integer NOT NULL DEFAULT 0,
    -- Counted before a large minute is analysed, in case that ends the process.
    attempts integer NOT NULL DEFAULT 0,
    not_before timestamptz NOT NULL DEFAULT '-infinity'
);
CREATE INDEX ON pending_minutes (api, stage, minute);

-- Everything that is derived is made again. Hits, episodes and usage stay as they are until their minute's turn.
INSERT INTO pending_minutes (api, minute) SELECT DISTINCT api, minute FROM blocks;

DROP TABLE carries;
-- The state of an API's counters at the end of a minute, in shards by subject.
CREATE TABLE checkpoints (
    minute timestamptz NOT NULL,
    shard smallint NOT NULL,
    api text COLLATE "C" NOT NULL,
    state bytea NOT NULL,
    PRIMARY KEY (api, minute, shard)
);
ALTER TABLE checkpoints ALTER state SET STORAGE EXTERNAL;

TRUNCATE links;
ALTER TABLE links RENAME groundwork TO inputs;
ALTER TABLE links ALTER inputs SET STORAGE EXTERNAL;

-- The usage of a range of owners in one minute, hour or day. An owner is a tenant, or a key that has none.
-- The view `usage` has a row for each entry.
CREATE TABLE usage_parts (
    start timestamptz NOT NULL,
    highest_peak bigint NOT NULL,
    grain grain NOT NULL,
    format smallint NOT NULL,
    api text COLLATE "C" NOT NULL,
    first_owner text COLLATE "C" NOT NULL,
    last_owner text COLLATE "C" NOT NULL,
    names text[] COLLATE "C" NOT NULL,
    -- Nine varints for each entry: the positions of its tenant, key and limit in `names`, and then its six measures.
    numbers bytea NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE usage_parts ALTER names SET STORAGE EXTERNAL, ALTER numbers SET STORAGE EXTERNAL;
CREATE INDEX ON usage_parts (api, grain, start, last_owner, first_owner);
CREATE INDEX ON usage_parts USING gin (names) WHERE grain = 'day';

-- A varint has seven bits in each byte, the lowest first. The top bit says that another byte follows.
CREATE FUNCTION varints(bytes bytea) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    numbers bigint[] := '{}';
    number bigint := 0;
    shift integer := 0;
    byte bigint;
BEGIN
    FOR position IN 0 .. length(bytes) - 1 LOOP
        byte := get_byte(bytes, position);
        number := number | ((byte & 127) << shift);
        shift := shift + 7;
        IF byte < 128 THEN
            numbers := numbers || number;
            number := 0;
            shift := 0;
        END IF;
    END LOOP;
    RETURN numbers;
END $$;

CREATE FUNCTION pg_temp.varint(number bigint) RETURNS bytea LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN CASE
        WHEN number < 128 THEN set_byte('\x00', 0, number::integer)
        ELSE set_byte('\x00', 0, (number % 128)::integer + 128) || pg_temp.varint(number / 128)
    END;
END $$;

INSERT INTO usage_parts
SELECT start, peak, grain, 2, api, coalesce(tenant, key), coalesce(tenant, key),
    ARRAY[coalesce(tenant, key), coalesce(key, tenant), limit_name],
    CASE WHEN tenant IS NULL THEN '\x00' ELSE '\x01' END::bytea || CASE WHEN key IS NULL THEN '\x00' ELSE '\x02' END::bytea
        || '\x03'::bytea || pg_temp.varint(requests) || pg_temp.varint(refused) || pg_temp.varint(peak)
        || pg_temp.varint(windows_near) || pg_temp.varint(blocked_ms) || pg_temp.varint(addresses)
FROM usage;

DROP FUNCTION pg_temp.varint, usage_in;
DROP TABLE usage;

CREATE FUNCTION entries_of(part usage_parts) RETURNS TABLE (
    requests bigint, refused bigint, peak bigint, windows_near bigint, blocked_ms bigint, addresses bigint,
    tenant text, limit_name text, key text
) LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT n[i + 3], n[i + 4], n[i + 5], n[i + 6], n[i + 7], n[i + 8], part.names[n[i]], part.names[n[i + 2]], part.names[n[i + 1]]
    FROM varints(part.numbers) AS n, generate_series(1, cardinality(n), 9) AS i
$$;

CREATE VIEW usage AS
SELECT start, requests, refused, peak, windows_near, blocked_ms, addresses, grain, api, tenant, limit_name, key
FROM usage_parts, entries_of(usage_parts);

CREATE FUNCTION usage_parts_in(of_api text, spans span[]) RETURNS SETOF usage_parts LANGUAGE sql STABLE AS $$
    SELECT found.* FROM unnest(spans) AS span, LATERAL (
        SELECT * FROM usage_parts WHERE api = of_api AND grain = span.grain AND start >= since AND start < until
    ) found
$$;

-- Few parts that between them name every tenant and key. They overlap, so they must not be summed.
CREATE FUNCTION usage_parts_ever(of_api text) RETURNS SETOF usage_parts LANGUAGE sql STABLE AS $$
    SELECT * FROM usage_parts WHERE api = of_api AND grain = 'day'
    UNION ALL
    SELECT * FROM usage_parts WHERE api = of_api AND grain = 'minute'
        AND start = ANY(ARRAY(SELECT DISTINCT minute FROM pending_minutes WHERE api = of_api AND stage = 'sum'))
$$;

CREATE OR REPLACE FUNCTION is_key_of(of_api text, of_tenant text, sought text) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (
        SELECT FROM usage_parts_ever(of_api) part, entries_of(part)
        WHERE of_tenant BETWEEN first_owner AND last_owner AND sought = ANY(names) AND key = sought AND tenant = of_tenant
    )
$$;

-- The tenants that have used a key, with a null if it was used without one. Only a bitmap scan can use a GIN index.
CREATE FUNCTION tenants_of_key(of_api text, sought text) RETURNS SETOF text LANGUAGE sql STABLE
SET enable_bitmapscan = on AS $$
    SELECT DISTINCT tenant FROM usage_parts_ever(of_api) part, entries_of(part) WHERE names @> ARRAY[sought] AND key = sought
$$;

-- The traffic of a range of addresses in one minute, hour or day. The leading parts have those that were refused or
-- among the busiest, and the other parts have all the rest.
CREATE TABLE address_parts (
    start timestamptz NOT NULL,
    most_requests bigint NOT NULL,
    grain grain NOT NULL,
    is_leading boolean NOT NULL,
    api text COLLATE "C" NOT NULL,
    first_address inet NOT NULL,
    last_address inet NOT NULL,
    entries bytea NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE address_parts ALTER entries SET STORAGE EXTERNAL;
CREATE INDEX ON address_parts (api, grain, start, is_leading, last_address, first_address) INCLUDE (most_requests);

CREATE FUNCTION address_parts_in(of_api text, spans span[]) RETURNS SETOF address_parts LANGUAGE sql STABLE AS $$
    SELECT found.* FROM unnest(spans) AS span, LATERAL (
        SELECT * FROM address_parts WHERE api = of_api AND grain = span.grain AND start >= since AND start < until
    ) found
$$;

-- `addresses` now has only the minutes in which an address met a hit.
DROP FUNCTION addresses_in;
DROP AGGREGATE concatenated(text[]);
DELETE FROM addresses WHERE grain <> 'minute';
