-- What is needed to count each request of a log once, and to say what was wrong with its lines.

-- The part of a file that an imported block was read from. Importing that part again replaces the block.
-- All four are null for a block that was posted.
ALTER TABLE blocks
    -- A hash of the file's first line of data.
    ADD file bigint,
    ADD first_line bigint,
    -- How many bytes the part has, and their hash.
    ADD part_bytes bigint,
    ADD part_hash bigint;
CREATE INDEX ON blocks (file) WHERE file IS NOT NULL;

-- Set where the lines were accepted, and only an optional field of theirs could not be read.
ALTER TABLE rejections
    ADD is_field_only boolean NOT NULL DEFAULT false,
    DROP CONSTRAINT rejections_pkey,
    ADD PRIMARY KEY (api, source, day, reason, is_field_only);

-- The client's own address, where a proxy stood between it and the limiter.
ALTER TABLE hits ADD client_ip inet;

-- Version 0.1.0 knew a secret key only by its prefix, and stored the others in clear. Blocks cannot be rewritten in SQL,
-- so the program does that as it opens the database, and then clears this flag.
ALTER TABLE apis ADD may_hold_secrets boolean NOT NULL DEFAULT true;
ALTER TABLE apis ALTER may_hold_secrets SET DEFAULT false;

-- What a sender says that it dropped, because it could not post it in time.
ALTER TABLE sources ADD lost_events bigint NOT NULL DEFAULT 0, ADD last_loss timestamptz;
