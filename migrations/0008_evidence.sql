-- Verdicts, causes and factors are held to the evidence in the log.

ALTER TYPE cause ADD VALUE 'upstream';
ALTER TYPE cause ADD VALUE 'limiter_outage';
ALTER TYPE factor ADD VALUE 'preflights';

-- How the first use of an idempotency key ended.
ALTER TABLE hits ADD COLUMN original_status integer;

ALTER TYPE figures ADD ATTRIBUTE attributed bigint, ADD ATTRIBUTE preflights bigint;

-- An episode goes on for as long as its counter stays full, which can be far longer than two minutes.
ALTER TABLE episodes ADD COLUMN open_until timestamptz;
ALTER TABLE episode_parts ADD COLUMN open_until timestamptz;
UPDATE episodes
SET open_until = last_hit + interval '2 minutes', figures.attributed = (figures).requests, figures.preflights = 0;
UPDATE episode_parts
SET open_until = last_hit + interval '2 minutes', figures.attributed = (figures).requests, figures.preflights = 0;
ALTER TABLE episodes ALTER open_until SET NOT NULL;
ALTER TABLE episode_parts ALTER open_until SET NOT NULL;
CREATE INDEX ON episodes (api, open_until, first_hit);

-- A minute's requests that the policy cannot account for. With a limit, they are those that it allowed although
-- it was full. Without, they are 429s that met no full limit.
CREATE TABLE misfits (
    api text COLLATE "C" NOT NULL,
    start timestamptz NOT NULL,
    limit_name text,
    requests bigint NOT NULL
);
CREATE INDEX ON misfits (api, start);

-- Every stored minute is analysed again, so that no earlier verdict outlives the rules that gave it. Until its
-- turn comes it has an empty carry, and is never only relinked, because both are stored in a new form.
INSERT INTO marks (api, minute) SELECT DISTINCT api, minute FROM blocks;
UPDATE carries SET state = '\x000000';
UPDATE links SET lookups = NULL;
