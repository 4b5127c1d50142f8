SELECT 'events', '', count(*) FROM requests
UNION ALL
SELECT 'hits', limit_name, count(*) FROM hits GROUP BY limit_name
UNION ALL
SELECT 'usage', tenant || ' ' || limit_name, sum(requests) FROM usage GROUP BY tenant, limit_name
