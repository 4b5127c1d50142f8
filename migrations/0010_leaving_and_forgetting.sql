-- What must follow when a person leaves, data is erased or a day expires.

-- The account that made a token or link, in person or with a token that it had made. Its holder has seen the secret.
ALTER TABLE credentials ADD made_by bigint REFERENCES accounts ON DELETE SET NULL;
CREATE INDEX ON credentials (made_by);

-- Until now only `created_by` told: it is an e-mail address, or ends in the number of the token that was used.
WITH RECURSIVE made (credential, account) AS (
    SELECT credentials.id, accounts.id FROM credentials JOIN accounts ON email = created_by WHERE kind <> 'session'
    UNION
    SELECT credentials.id, made.account FROM credentials JOIN made ON created_by LIKE '% #' || made.credential
)
UPDATE credentials SET made_by = made.account FROM made WHERE id = made.credential;

-- The end of the latest day that retention has removed. A late post does not bring back a day before it.
ALTER TABLE apis ADD removed_until timestamptz;

-- A hash for each request that an erasure changed, so that it is not stored anew if its sender repeats it.
CREATE TABLE erased_requests (
    api text COLLATE "C" NOT NULL,
    minute timestamptz NOT NULL,
    hashes bigint[] NOT NULL
);
CREATE INDEX ON erased_requests (api, minute);
