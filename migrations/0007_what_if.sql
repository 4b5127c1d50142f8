-- What-ifs. Any replica may run one, and every replica reads its progress and cancels it here.

CREATE TYPE what_if_state AS ENUM ('queued', 'running', 'done', 'cancelled', 'failed');

CREATE TABLE what_ifs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    api text NOT NULL REFERENCES apis,
    since timestamptz NOT NULL,
    until timestamptz NOT NULL,
    toml text NOT NULL,
    -- How that policy differs from the one in effect at the end of the period.
    changes text[] NOT NULL,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    state what_if_state NOT NULL DEFAULT 'queued',
    -- Rises with each replica that takes it on, so that one which was given up for dead cannot write.
    attempt integer NOT NULL DEFAULT 0,
    heard_at timestamptz,
    progress_pct integer NOT NULL DEFAULT 0,
    report jsonb
);
CREATE INDEX ON what_ifs (api, id);
CREATE INDEX ON what_ifs (id) WHERE state IN ('queued', 'running');
