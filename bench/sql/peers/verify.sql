-- Every peer runs this over its own view `requests`. It holds the `verify` policy's limits.

$create_scratch refusals AS
SELECT ts, id, minute, ip, tenant, key, route FROM requests WHERE status = 429;

-- One scan serves both kinds of limit. Only the addresses that were refused need counts of their own.
$create_scratch windows AS
SELECT minute, tenant, route, CASE WHEN ip IN (SELECT ip FROM refusals) THEN ip END AS refused_ip,
       count(*) AS passed_ip, count(*) FILTER (WHERE status <> 401) AS passed_tenant
FROM requests WHERE status <> 429 AND route <> 'none'
GROUP BY 1, 2, 3, 4;

$create_scratch tenant_windows AS
SELECT minute, tenant, route, sum(passed_tenant) AS allowed
FROM windows WHERE route IN ('init', 'submit', 'status') AND passed_tenant > 0
GROUP BY minute, tenant, route;

-- The places that allowed requests left in an address's window went to its earliest 429s, which a later limit refused.
CREATE TABLE hits AS
SELECT r.ts AS ts, r.id AS id, r.minute AS minute, r.ip AS ip, r.tenant AS tenant, r.key AS key, r.route AS route,
       CASE
           WHEN coalesce(a.allowed, 0) + row_number() OVER (PARTITION BY r.minute, r.ip ORDER BY r.ts) > 100 THEN 'ip'
           WHEN t.allowed >= CASE r.route WHEN 'init' THEN 60 WHEN 'submit' THEN 30 ELSE 600 END
               THEN 'tenant-' || r.route
           ELSE ''
       END AS limit_name
FROM refusals r
LEFT JOIN (SELECT minute, refused_ip, sum(passed_ip) AS allowed FROM windows GROUP BY minute, refused_ip) a
    ON a.minute = r.minute AND a.refused_ip = r.ip
LEFT JOIN tenant_windows t ON t.minute = r.minute AND t.tenant = r.tenant AND t.route = r.route;

CREATE TABLE usage AS
SELECT tenant, limit_name, minute, sum(allowed + blocked) AS requests, sum(blocked) AS refused
FROM (
    SELECT tenant, 'tenant-' || route AS limit_name, minute, allowed, 0 AS blocked FROM tenant_windows
    UNION ALL
    SELECT tenant, limit_name, minute, 0, 1 FROM hits WHERE limit_name NOT IN ('ip', '')
) counted
GROUP BY tenant, limit_name, minute;
