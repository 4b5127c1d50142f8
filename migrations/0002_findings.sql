-- What the analysis derives from blocks and policies. Most tables are read and written as whole
-- rows, so their columns follow the order of the fields of the engine's type of the same name.

CREATE TYPE grain AS ENUM ('minute', 'hour', 'day');
CREATE TYPE scope AS ENUM ('ip', 'tenant', 'key');
CREATE TYPE basis AS ENUM ('reported', 'counted', 'deduced', 'ambiguous', 'unexplained');
CREATE TYPE kind AS ENUM ('rate_limited', 'idempotency_conflict', 'idempotency_in_progress', 'idempotency_unsupported');
CREATE TYPE difference AS ENUM ('method', 'path', 'body');
CREATE TYPE journey_outcome AS ENUM ('recovered', 'lost', 'unknown');
CREATE TYPE cause AS ENUM ('auth_lockout', 'bad_key', 'polling', 'shared_ip', 'shared_key', 'volume');
CREATE TYPE factor AS ENUM ('early_retries', 'futile_retries', 'speculative_init', 'boundary_burst', 'proxy_address');

CREATE TYPE figures AS (
    max bigint,
    earlier bigint,
    requests bigint,
    admitted bigint,
    refused bigint,
    auth_failures bigint,
    status_reads bigint,
    users bigint,
    callers bigint,
    busiest_caller bigint,
    early_retries bigint,
    futile_retries bigint,
    starts bigint,
    unused_starts bigint,
    across_edge bigint
);

-- A ray id is quoted with or without its data centre, and in either case.
CREATE FUNCTION plain_id(id text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN id ~* '^[0-9a-f]{16}-[a-z]{3}$' THEN lower(left(id, 16)) ELSE lower(id) END;

-- The same for each spelling of an id, and far cheaper to index than `plain_id`.
CREATE FUNCTION id_hash(id text) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtext(lower(CASE octet_length(id) WHEN 20 THEN left(id, 16) ELSE id END COLLATE "C"));

CREATE FUNCTION is_same_id(id text, sought text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT id IS NOT NULL AND id_hash(id) = id_hash(sought) AND plain_id(id) = plain_id(sought COLLATE "C")
$$;

-- Equality that an index on the first argument's hash can serve.
CREATE FUNCTION is_same_text(stored text, sought text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT hashtext(stored) = hashtext(sought) AND stored = sought
$$;

CREATE TABLE hits (
    api text COLLATE "C" NOT NULL,
    ts timestamptz NOT NULL,
    fingerprint bigint NOT NULL,
    id text COLLATE "C",
    ip inet,
    method text,
    path text,
    route text,
    status integer NOT NULL,
    kind kind NOT NULL,
    limit_name text,
    scope scope,
    subject text,
    basis basis NOT NULL,
    candidates text[],
    reset_at timestamptz,
    retry_after bigint,
    tenant text COLLATE "C",
    affected_tenant text COLLATE "C",
    claimed_tenant text COLLATE "C",
    key text,
    journey text COLLATE "C",
    journey_tenant text,
    journey_outcome journey_outcome,
    cause cause,
    factors factor[],
    idempotency_key text COLLATE "C",
    body_hash text,
    original_id text,
    original_ts timestamptz,
    differs difference[],
    user_agent text,
    -- Sum this to count hits: in a flood, one row stands for many.
    weight bigint NOT NULL
);
CREATE INDEX ON hits (api, ts);
-- Indexes for look-ups leave the API out. It hardly narrows them, and comparing it first slows every insert.
CREATE INDEX ON hits (coalesce(tenant, affected_tenant, claimed_tenant), ts);
CREATE INDEX ON hits (ip, ts);
CREATE INDEX ON hits (tenant, ts) WHERE kind <> 'rate_limited';
CREATE INDEX ON hits (id_hash(id)) WHERE id IS NOT NULL;
CREATE INDEX ON hits (hashtext(journey)) WHERE journey IS NOT NULL;
CREATE INDEX ON hits (hashtext(idempotency_key), ts) WHERE idempotency_key IS NOT NULL;

CREATE TABLE episodes (
    api text COLLATE "C" NOT NULL,
    limit_name text COLLATE "C" NOT NULL,
    scope scope NOT NULL,
    subject text COLLATE "C" NOT NULL,
    first_hit timestamptz NOT NULL,
    last_hit timestamptz NOT NULL,
    hits bigint NOT NULL,
    cause cause,
    factors factor[] NOT NULL,
    figures figures NOT NULL,
    example_ts timestamptz NOT NULL,
    example_fingerprint bigint NOT NULL,
    tenants text[] NOT NULL,
    untied_hits bigint NOT NULL,
    bystanders text[] NOT NULL
);
CREATE INDEX ON episodes (api, last_hit, first_hit);

-- Each minute's share of an episode, from which a late event has the episode joined anew.
CREATE TABLE episode_parts (LIKE episodes);
CREATE INDEX ON episode_parts (api, first_hit);
CREATE INDEX ON episode_parts (api, limit_name, subject, first_hit);

-- The next six tables hold each figure three times: by minute, hour and day. Filter on `grain`.

CREATE TABLE volume (
    api text COLLATE "C" NOT NULL,
    grain grain NOT NULL,
    start timestamptz NOT NULL,
    events bigint NOT NULL,
    hits bigint NOT NULL,
    partial_minutes bigint NOT NULL,
    last_event timestamptz NOT NULL,
    PRIMARY KEY (api, grain, start)
);

CREATE TABLE hit_counts (
    api text COLLATE "C" NOT NULL,
    grain grain NOT NULL,
    start timestamptz NOT NULL,
    tenant text COLLATE "C",
    claimed_tenant text COLLATE "C",
    kind kind NOT NULL,
    limit_name text COLLATE "C",
    scope scope,
    cause cause,
    hits bigint NOT NULL
);
CREATE INDEX ON hit_counts (api, grain, start);
CREATE INDEX ON hit_counts (tenant, grain, start);
CREATE INDEX ON hit_counts (claimed_tenant, grain, start) WHERE claimed_tenant IS NOT NULL;

CREATE TABLE harms (
    start timestamptz NOT NULL,
    interrupted bigint NOT NULL,
    recovered bigint NOT NULL,
    lost bigint NOT NULL,
    grain grain NOT NULL,
    api text COLLATE "C" NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    route text COLLATE "C" NOT NULL
);
CREATE INDEX ON harms (api, grain, start);
CREATE INDEX ON harms (tenant, grain, start);

CREATE TABLE blockages (
    start timestamptz NOT NULL,
    last_hit timestamptz NOT NULL,
    hits bigint NOT NULL,
    users bigint NOT NULL,
    own_requests bigint NOT NULL,
    requests bigint NOT NULL,
    asn bigint,
    grain grain NOT NULL,
    scope scope NOT NULL,
    cause cause,
    is_proxy boolean NOT NULL,
    api text COLLATE "C" NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    limit_name text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL
);
CREATE INDEX ON blockages (api, grain, start);
CREATE INDEX ON blockages (tenant, grain, start);

CREATE TABLE usage (
    start timestamptz NOT NULL,
    requests bigint NOT NULL,
    refused bigint NOT NULL,
    peak bigint NOT NULL,
    windows_near bigint NOT NULL,
    blocked_ms bigint NOT NULL,
    addresses bigint NOT NULL,
    grain grain NOT NULL,
    api text COLLATE "C" NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    limit_name text COLLATE "C" NOT NULL,
    key text COLLATE "C"
);
CREATE INDEX ON usage (api, grain, start);
CREATE INDEX ON usage (tenant, grain, start);
CREATE INDEX ON usage (key) WHERE grain = 'day' AND key IS NOT NULL;

CREATE TYPE share AS (tenant text, requests bigint);

CREATE TABLE addresses (
    start timestamptz NOT NULL,
    requests bigint NOT NULL,
    peak bigint NOT NULL,
    refused bigint NOT NULL,
    users bigint NOT NULL,
    asn bigint,
    grain grain NOT NULL,
    api text COLLATE "C" NOT NULL,
    network inet NOT NULL,
    tenants text[] NOT NULL DEFAULT '{}',
    servers_of text[] NOT NULL DEFAULT '{}',
    shares share[] NOT NULL DEFAULT '{}'
);
CREATE INDEX ON addresses (api, grain, start);
CREATE INDEX ON addresses (network, grain, start);

-- Minutes that have changed since their hour and day were summed. Like marks, they are only appended.
CREATE TABLE unsummed (
    api text COLLATE "C" NOT NULL,
    minute timestamptz NOT NULL
);
CREATE INDEX ON unsummed (api, minute);

-- Few rows that between them name every tenant and key. They overlap, so they must not be summed.
CREATE FUNCTION usage_ever(of_api text) RETURNS SETOF usage LANGUAGE sql STABLE AS $$
    SELECT * FROM usage WHERE api = of_api AND grain = 'day'
    UNION ALL
    SELECT * FROM usage WHERE api = of_api AND grain = 'minute' AND start = ANY(ARRAY(SELECT minute FROM unsummed WHERE api = of_api))
$$;

CREATE AGGREGATE concatenated(text[]) (sfunc = array_cat, stype = text[]);

-- A period is read as whole days, then the hours and minutes left at its edges. The planner inlines
-- these functions, so a further condition on their rows still uses an index.
CREATE TYPE span AS (grain grain, since timestamptz, until timestamptz);

CREATE FUNCTION volume_in(of_api text, spans span[]) RETURNS SETOF volume LANGUAGE sql STABLE AS $$
    SELECT found.* FROM unnest(spans) AS span, LATERAL (
        SELECT * FROM volume WHERE api = of_api AND grain = span.grain AND start >= since AND start < until
    ) found
$$;

CREATE FUNCTION hit_counts_in(of_api text, spans span[]) RETURNS SETOF hit_counts LANGUAGE sql STABLE AS $$
    SELECT found.* FROM unnest(spans) AS span, LATERAL (
        SELECT * FROM hit_counts WHERE api = of_api AND grain = span.grain AND start >= since AND start < until
    ) found
$$;

CREATE FUNCTION harms_in(of_api text, spans span[]) RETURNS SETOF harms LANGUAGE sql STABLE AS $$
    SELECT found.* FROM unnest(spans) AS span, LATERAL (
        SELECT * FROM harms WHERE api = of_api AND grain = span.grain AND start >= since AND start < until
    ) found
$$;

CREATE FUNCTION blockages_in(of_api text, spans span[]) RETURNS SETOF blockages LANGUAGE sql STABLE AS $$
    SELECT found.* FROM unnest(spans) AS span, LATERAL (
        SELECT * FROM blockages WHERE api = of_api AND grain = span.grain AND start >= since AND start < until
    ) found
$$;

CREATE FUNCTION usage_in(of_api text, spans span[]) RETURNS SETOF usage LANGUAGE sql STABLE AS $$
    SELECT found.* FROM unnest(spans) AS span, LATERAL (
        SELECT * FROM usage WHERE api = of_api AND grain = span.grain AND start >= since AND start < until
    ) found
$$;

CREATE FUNCTION addresses_in(of_api text, spans span[]) RETURNS SETOF addresses LANGUAGE sql STABLE AS $$
    SELECT found.* FROM unnest(spans) AS span, LATERAL (
        SELECT * FROM addresses WHERE api = of_api AND grain = span.grain AND start >= since AND start < until
    ) found
$$;

CREATE TABLE tallies (
    api text COLLATE "C" NOT NULL,
    start timestamptz NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    duplicates_prevented bigint NOT NULL,
    too_large bigint NOT NULL,
    PRIMARY KEY (api, start, tenant)
);
CREATE INDEX ON tallies (api, tenant, start);

-- Which journeys and idempotency keys each minute holds, and which it looked up in others.
CREATE TABLE links (
    api text COLLATE "C" NOT NULL,
    minute timestamptz NOT NULL,
    journeys bytea NOT NULL,
    keys bytea NOT NULL,
    lookups bytea,
    -- What it takes to link its hits again.
    groundwork bytea NOT NULL,
    PRIMARY KEY (api, minute)
);
-- Hashes do not compress.
ALTER TABLE links
    ALTER journeys SET STORAGE EXTERNAL,
    ALTER keys SET STORAGE EXTERNAL,
    ALTER lookups SET STORAGE EXTERNAL;

-- A minute in which a limit allowed more, or less, than the policy says.
CREATE TABLE drift (
    api text COLLATE "C" NOT NULL,
    since timestamptz NOT NULL,
    last_seen timestamptz NOT NULL,
    limit_name text NOT NULL,
    max bigint NOT NULL,
    observed bigint NOT NULL,
    was_reached boolean NOT NULL,
    is_steady boolean NOT NULL,
    subject text NOT NULL
);
CREATE INDEX ON drift (api, since);

-- Where the counters of sliding, bucket and long limits stood at the end of each minute.
CREATE TABLE carries (
    api text COLLATE "C" NOT NULL,
    minute timestamptz NOT NULL,
    state bytea NOT NULL,
    PRIMARY KEY (api, minute)
);
