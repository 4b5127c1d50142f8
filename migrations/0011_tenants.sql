-- A limit that counts by key has usage even if the log names no tenant.
ALTER TABLE usage ALTER tenant DROP NOT NULL;

-- So that one key's hits can be counted.
ALTER TABLE hit_counts ADD key text COLLATE "C";

-- Whether an API key has spent any of a tenant's budget.
CREATE FUNCTION is_key_of(of_api text, of_tenant text, sought text) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM usage_ever(of_api) WHERE key = sought AND tenant = of_tenant)
$$;

-- Whether some hits are among those of a tenant and a key, either of which may be null for any. `viewer` is set if a
-- tenant is asking, which is not told of the requests that someone else made on its journeys.
CREATE FUNCTION is_counted_for(counted hit_counts, of_tenant text, of_key text, viewer text)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT (of_tenant IS NULL OR counted.tenant = of_tenant)
       AND (of_key IS NULL OR counted.key = of_key)
       AND (viewer IS NULL OR coalesce(counted.claimed_tenant = viewer, true))
$$;
