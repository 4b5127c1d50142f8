SELECT 'events', '', sum(events) FROM volume WHERE grain = 'day'
UNION ALL
SELECT 'hits', coalesce(limit_name, ''), sum(hits) FROM hit_counts
WHERE grain = 'day' AND kind = 'rate_limited' GROUP BY limit_name
UNION ALL
SELECT 'usage', tenant || ' ' || limit_name, sum(requests) FROM usage
WHERE grain = 'day' GROUP BY tenant, limit_name
