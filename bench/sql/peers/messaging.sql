-- Every peer runs this over its own view `requests`. It holds the `messaging` policy's limits.

$create_scratch failures AS
SELECT ts, id, minute, second, ip, tenant, key, route, status FROM requests WHERE status IN (401, 429);

-- One scan serves every key limit. Only the seconds in which a key was refused need counts of their own.
$create_scratch windows AS
SELECT minute, tenant, key, route,
       CASE WHEN (second, key) IN (SELECT second, key FROM failures WHERE key <> '') THEN second END AS refused_second,
       count(*) AS passed
FROM requests WHERE status NOT IN (401, 429) AND route <> 'other' AND key <> ''
GROUP BY 1, 2, 3, 4, 5;

$create_scratch refusals AS
SELECT r.ts AS ts, r.id AS id, r.minute AS minute, r.second AS second, r.ip AS ip, r.tenant AS tenant, r.key AS key,
       r.route AS route, coalesce(r.ts >= lockouts.since, false) AS is_locked_out
FROM failures r
LEFT JOIN (SELECT minute, ip, max(ts) AS since FROM failures WHERE status = 401 GROUP BY minute, ip HAVING count(*) >= 20) lockouts
    ON lockouts.minute = r.minute AND lockouts.ip = r.ip
WHERE r.status = 429;

-- The places that allowed requests left in a key's second went to its earliest 429s, which a later limit refused.
CREATE TABLE hits AS
SELECT r.ts AS ts, r.id AS id, r.minute AS minute, r.ip AS ip, r.tenant AS tenant, r.key AS key, r.route AS route,
       CASE
           WHEN r.is_locked_out THEN 'auth-failures'
           WHEN coalesce(s.passed, 0)
                + row_number() OVER (PARTITION BY r.second, r.key, r.route, r.is_locked_out ORDER BY r.ts)
                > CASE r.route WHEN 'messages' THEN 10 ELSE 20 END
               THEN CASE r.route WHEN 'v1' THEN 'key-second' ELSE r.route END
           WHEN r.route = 'v1' AND m.allowed >= 600 THEN 'key-minute'
           ELSE ''
       END AS limit_name
FROM refusals r
LEFT JOIN windows s ON s.refused_second = r.second AND s.key = r.key AND s.route = r.route
LEFT JOIN (SELECT minute, key, sum(passed) AS allowed FROM windows WHERE route = 'v1' GROUP BY minute, key) m
    ON m.minute = r.minute AND m.key = r.key;

-- A request counts for each limit that it reached.
CREATE TABLE usage AS
SELECT tenant, limit_name, minute, sum(passed + blocked) AS requests, sum(blocked) AS refused
FROM (
    SELECT tenant, CASE route WHEN 'v1' THEN 'key-second' ELSE route END AS limit_name, minute, passed, 0 AS blocked
    FROM windows
    UNION ALL
    SELECT tenant, 'key-minute', minute, passed, 0 FROM windows WHERE route = 'v1'
    UNION ALL
    SELECT tenant, 'key-second', minute, 1, 0 FROM hits h WHERE h.limit_name = 'key-minute'
    UNION ALL
    SELECT tenant, limit_name, minute, 0, 1 FROM hits WHERE limit_name NOT IN ('auth-failures', '')
) counted
GROUP BY tenant, limit_name, minute;
