-- Who may see what, and the record of what they did.

CREATE TYPE role AS ENUM ('ingest', 'portal', 'metrics', 'tenant', 'support', 'ops', 'admin');
CREATE TYPE credential_kind AS ENUM ('token', 'link', 'reusable_link', 'session', 'view_as');

-- Staff. A provider's account is known by its issuer and subject, and never by its e-mail address,
-- which its holder may be free to choose.
CREATE TABLE accounts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email text NOT NULL,
    role role NOT NULL CHECK (role IN ('support', 'ops', 'admin')),
    password_hash text,
    issuer text,
    subject text,
    last_sign_in timestamptz,
    UNIQUE (issuer, subject)
);
CREATE UNIQUE INDEX ON accounts (email) WHERE issuer IS NULL;

-- Bearer tokens, sign-in links and browser sessions. Only the SHA-256 of each secret is kept.
CREATE TABLE credentials (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    secret_hash bytea NOT NULL UNIQUE,
    kind credential_kind NOT NULL,
    role role NOT NULL,
    -- Null for every API.
    api text REFERENCES apis,
    tenant text,
    source text,
    label text,
    -- What it was opened or issued with, and by whom. It ends when either does.
    parent bigint REFERENCES credentials ON DELETE CASCADE,
    account bigint REFERENCES accounts ON DELETE CASCADE,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    last_used_at timestamptz,
    CHECK ((role = 'tenant') = (tenant IS NOT NULL)),
    CHECK (role <> 'tenant' OR api IS NOT NULL)
);
CREATE INDEX ON credentials (parent);
CREATE INDEX ON credentials (account);
CREATE INDEX ON credentials (expires_at);
CREATE INDEX ON credentials (api, tenant);

-- Recent password attempts, by a hash of the account or address that made them.
CREATE TABLE attempts (
    counter bytea PRIMARY KEY,
    attempts integer NOT NULL,
    resets_at timestamptz NOT NULL
);
CREATE INDEX ON attempts (resets_at);

CREATE TABLE audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    ip inet,
    action text NOT NULL,
    api text,
    tenant text,
    detail text
);
CREATE INDEX ON audit (action, id);
CREATE INDEX ON audit (tenant, id);

-- The sites that may show the portal in a frame.
CREATE TABLE embedding_origins (origin text PRIMARY KEY);

CREATE TABLE tenant_names (
    api text NOT NULL REFERENCES apis,
    tenant text COLLATE "C" NOT NULL,
    name text NOT NULL,
    PRIMARY KEY (api, tenant)
);
CREATE INDEX ON tenant_names (lower(name));

-- A hit's fingerprint is a hash of its address and path, which could be guessed from it. Tenants get this instead.
CREATE FUNCTION veiled(fingerprint bigint, salt bytea) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN salt IS NULL THEN fingerprint
    ELSE ('x' || left(encode(sha256(salt || int8send(fingerprint)), 'hex'), 16))::bit(64)::bigint
END;

-- Whether an address was acting as one of a tenant's servers around some time.
CREATE FUNCTION is_server_of(of_api text, of_tenant text, ip inet, ipv6_prefix integer, ts timestamptz)
RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN EXISTS (
    SELECT FROM addresses
    WHERE network = network(set_masklen(ip, CASE family(ip) WHEN 6 THEN ipv6_prefix ELSE 32 END))
      AND grain = 'minute' AND start BETWEEN ts - interval '10 minutes' AND ts + interval '1 minute'
      AND api = of_api AND of_tenant = ANY(servers_of)
);
