-- For scripts/dump-fixture: rows that no command makes.
INSERT INTO launches (api, tenant, name, note, starts_at, ends_at, inputs)
VALUES ('verify', 'banco-andino', 'Payday', '', '2099-01-01T12:00Z', '2099-01-01T12:10Z',
        '{"minutes": 10, "users_per_minute": 5}');
INSERT INTO attempts VALUES ('\x00', 1, '2027-01-01T12:00Z');
INSERT INTO alert_rules VALUES ('near_limit', true, 70);
INSERT INTO live_minutes VALUES ('verify', '2027-01-01T12:00Z');
INSERT INTO pending_minutes VALUES ('verify', '2027-01-01T12:00Z', 'sum');
INSERT INTO alerts (api, rule, limit_name, subject, since, last_seen, until, evidence, ended_at)
SELECT 'verify', 'near_limit', 'tenant-init', 'banco-andino', at, at, at,
       '{"rule": "near_limit", "peak": 55, "max": 60, "key": null}', at
FROM CAST('2027-01-01T12:01Z' AS timestamptz) AS at;
-- It is gone and has nothing due, so no test sends to it.
INSERT INTO destinations (name, format, url, signing_key, language, is_gone)
VALUES ('ops', 'webhook', 'https://example.invalid', '', 'en', true);
INSERT INTO deliveries (destination, notice, next_attempt, delivered_at) VALUES ('ops', 'test', NULL, now());
INSERT INTO what_ifs (api, since, until, toml, changes, created_by, state)
SELECT api, '2027-01-01T12:00Z', '2027-01-01T12:04Z', toml, '{}', 'admin@example.com', 'cancelled'
FROM policies WHERE api = 'messaging';
