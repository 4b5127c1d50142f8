-- Storage format 2. Blocks have a checksum, state is kept in checkpoints, and hits, usage and addresses are stored in parts.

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

-- Hits are stored in parts. The program packs the rows of format 1 as it opens the database, and leaves this table empty.
DROP INDEX hits_coalesce_ts_idx, hits_ip_ts_idx, hits_tenant_ts_idx, hits_id_hash_idx, hits_hashtext_idx, hits_hashtext_ts_idx;
DROP FUNCTION is_same_id, is_same_text, id_hash, plain_id, veiled;
ALTER TABLE hits RENAME TO hits_of_format_1;

-- Up to 128 hits of one minute, in order of time. They are all one tenant's, and either all 429s or all idempotency errors.
-- The view `hits` has a row for each.
CREATE TABLE hit_parts (
    first_hit timestamptz NOT NULL,
    last_hit timestamptz NOT NULL,
    format smallint NOT NULL,
    is_rate_limited boolean NOT NULL,
    api text COLLATE "C" NOT NULL,
    -- The tenant that was charged, or else hurt, or else named.
    party text COLLATE "C",
    -- A hash of each request id, journey, idempotency key and network in it.
    hashes integer[] NOT NULL,
    -- The first 16 bits of each hash. An index of so few values costs far less to write.
    buckets smallint[] NOT NULL,
    names text[] COLLATE "C" NOT NULL,
    numbers bytea NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE hit_parts
    ALTER hashes SET STORAGE PLAIN,
    ALTER buckets SET STORAGE PLAIN,
    ALTER names SET STORAGE EXTERNAL,
    ALTER numbers SET STORAGE EXTERNAL;
-- Nothing is gained by sampling these, and it would read a whole table's worth of arrays.
ALTER TABLE hit_parts ALTER hashes SET STATISTICS 0, ALTER buckets SET STATISTICS 0, ALTER names SET STATISTICS 0;
CREATE INDEX ON hit_parts (api, last_hit);
CREATE INDEX ON hit_parts (party, last_hit);
CREATE INDEX ON hit_parts (party, last_hit) WHERE NOT is_rate_limited;
CREATE INDEX ON hit_parts USING gin (buckets);

-- A hit is 34 numbers. It is stored as a varint with a bit for each number that differs from the hit before, and then those numbers.
CREATE FUNCTION numbers_of_hits(numbers bytea) RETURNS SETOF bigint[] LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE ROWS 32 AS $$
DECLARE
    stored bigint[] := varints(numbers);
    hit bigint[] := array_fill(0, ARRAY[34]);
    place integer := 1;
    differing bigint;
BEGIN
    WHILE place <= cardinality(stored) LOOP
        differing := stored[place];
        place := place + 1;
        FOR field IN 1 .. 34 LOOP
            IF (differing >> (field - 1)) & 1 = 1 THEN
                hit[field] := stored[place];
                place := place + 1;
            END IF;
        END LOOP;
        RETURN NEXT hit;
    END LOOP;
END $$;

-- A text is its position in `names`. A number or time that may be null is stored plus one. Zero is null.
CREATE VIEW hits AS
SELECT
    api,
    first_hit + n[1] * interval '1 microsecond' AS ts,
    n[2] AS fingerprint,
    names[n[3]] AS id,
    names[n[4]]::inet AS ip,
    names[n[5]] AS method,
    names[n[6]] AS path,
    names[n[7]] AS route,
    n[8]::integer AS status,
    names[n[9]]::kind AS kind,
    names[n[10]] AS limit_name,
    names[n[11]]::scope AS scope,
    names[n[12]] AS subject,
    names[n[13]]::basis AS basis,
    string_to_array(names[n[14]], ',') AS candidates,
    timestamptz 'epoch' + (nullif(n[15], 0) - 1) * interval '1 microsecond' AS reset_at,
    nullif(n[16], 0) - 1 AS retry_after,
    names[n[17]] AS tenant,
    names[n[18]] AS affected_tenant,
    names[n[19]] AS claimed_tenant,
    names[n[20]] AS key,
    names[n[21]] AS journey,
    names[n[22]] AS journey_tenant,
    names[n[23]]::journey_outcome AS journey_outcome,
    names[n[24]]::cause AS cause,
    string_to_array(names[n[25]], ',')::factor[] AS factors,
    names[n[26]] AS idempotency_key,
    names[n[27]] AS body_hash,
    names[n[28]] AS original_id,
    timestamptz 'epoch' + (nullif(n[29], 0) - 1) * interval '1 microsecond' AS original_ts,
    string_to_array(names[n[30]], ',')::difference[] AS differs,
    names[n[31]] AS user_agent,
    n[32] AS weight,
    (nullif(n[33], 0) - 1)::integer AS original_status,
    names[n[34]]::inet AS client_ip
-- Slicing the array reads it once for a part, and not once for each field of each hit.
FROM (SELECT api, first_hit, names[:] AS names, numbers FROM hit_parts OFFSET 0) part, numbers_of_hits(numbers) AS n;

-- The refusals of a flood that have no hit of their own. A minute's are spread over shards by the hashes of their ids.
CREATE TABLE folded_ids (
    start timestamptz NOT NULL,
    shard smallint NOT NULL,
    format smallint NOT NULL,
    api text COLLATE "C" NOT NULL,
    -- For each refusal, the hash of its id, and the position of the hit that stands for it.
    hashes bigint[] NOT NULL,
    stand_ins integer[] NOT NULL,
    -- For each of those hits.
    times timestamptz[] NOT NULL,
    fingerprints bigint[] NOT NULL
);
ALTER TABLE folded_ids
    ALTER hashes SET STORAGE EXTERNAL, ALTER hashes SET STATISTICS 0,
    ALTER stand_ins SET STORAGE EXTERNAL, ALTER stand_ins SET STATISTICS 0;
CREATE INDEX ON folded_ids (api, start);
CREATE INDEX ON folded_ids (api, shard);
