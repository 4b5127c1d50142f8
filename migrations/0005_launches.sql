-- Launches that tenants announced or ops entered. Forecasts are not kept: each follows from `inputs`
-- and the policy in effect at the start, so a new policy can never leave a stale one behind.
CREATE TABLE launches (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    api text NOT NULL REFERENCES apis,
    tenant text COLLATE "C" NOT NULL,
    name text NOT NULL,
    note text NOT NULL,
    starts_at timestamptz NOT NULL,
    ends_at timestamptz NOT NULL,
    -- The keys of a launch file.
    inputs jsonb NOT NULL,
    -- Null for a day before the start.
    deploy_by timestamptz,
    announced_at timestamptz NOT NULL DEFAULT now(),
    -- When ops last stood behind the inputs.
    reviewed_at timestamptz,
    deployed_at timestamptz
);
CREATE INDEX ON launches (api, ends_at);
CREATE INDEX ON launches (tenant, ends_at);
