-- Alerts, where they go, and the outbox that takes them there.

CREATE TYPE alert_rule AS ENUM ('near_limit', 'lost_journeys', 'idempotency_spike', 'drift', 'silent_source');
CREATE TYPE destination_format AS ENUM ('webhook', 'slack');
CREATE TYPE notice AS ENUM ('opened', 'ended', 'test');

-- Minutes for which events were posted while they were recent. No other minute can raise an alert.
CREATE TABLE live_minutes (
    api text COLLATE "C" NOT NULL,
    minute timestamptz NOT NULL,
    first_posted timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (api, minute)
);

-- A rule without a row is on, with its default threshold.
CREATE TABLE alert_rules (
    rule alert_rule PRIMARY KEY,
    is_on boolean NOT NULL,
    threshold bigint
);

CREATE TABLE alerts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    api text NOT NULL REFERENCES apis,
    rule alert_rule NOT NULL,
    limit_name text,
    subject text,
    since timestamptz NOT NULL,
    last_seen timestamptz NOT NULL,
    -- Whatever is seen from `since` up to this belongs to the alert, even once it has ended.
    until timestamptz NOT NULL,
    evidence jsonb NOT NULL,
    opened_at timestamptz NOT NULL DEFAULT now(),
    ended_at timestamptz
);
CREATE INDEX ON alerts (api, greatest(until, ended_at));
CREATE INDEX ON alerts (api) WHERE ended_at IS NULL;

CREATE TABLE destinations (
    name text PRIMARY KEY,
    format destination_format NOT NULL,
    -- Both are secrets, and both are needed to send, so neither can be hashed.
    url text NOT NULL,
    signing_key bytea NOT NULL,
    -- Null for every API.
    api text REFERENCES apis,
    language text NOT NULL,
    -- It answered 410, and gets nothing but tests until one of them succeeds.
    is_gone boolean NOT NULL DEFAULT false,
    -- It answered with `Retry-After`.
    not_before timestamptz NOT NULL DEFAULT '-infinity'
);

-- The outbox. A row is written in the transaction that opens or ends its alert.
CREATE TABLE deliveries (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message_id uuid NOT NULL DEFAULT gen_random_uuid(),
    destination text NOT NULL REFERENCES destinations ON DELETE CASCADE,
    notice notice NOT NULL,
    alert bigint REFERENCES alerts ON DELETE CASCADE,
    -- The alert as it then stood, so that every attempt says the same.
    snapshot jsonb,
    created_at timestamptz NOT NULL DEFAULT now(),
    attempts integer NOT NULL DEFAULT 0,
    -- Null once it is delivered or given up. While a replica is sending it, the end of that replica's lease.
    next_attempt timestamptz DEFAULT now(),
    delivered_at timestamptz,
    last_failure text,
    UNIQUE (alert, destination, notice)
);
CREATE INDEX ON deliveries (id) WHERE next_attempt IS NOT NULL;
CREATE INDEX ON deliveries (destination);
CREATE INDEX ON deliveries (created_at);
