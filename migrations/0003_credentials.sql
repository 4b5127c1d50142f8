CREATE TYPE role AS ENUM ('ingest', 'tenant', 'support', 'ops', 'admin');
CREATE TYPE credential_kind AS ENUM ('token', 'link', 'reusable_link', 'session');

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
    -- The token that a session was opened with. Deleting it ends the session.
    parent bigint REFERENCES credentials ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL DEFAULT 'infinity',
    CHECK ((role = 'tenant') = (tenant IS NOT NULL)),
    CHECK (role <> 'tenant' OR api IS NOT NULL)
);
