SELECT 'Timestamp,Request ID,Client IP,Method,URL,Status Code,Customer,Journey,Error,Retry After,Duration (ms),User Agent,ASN'
UNION ALL
SELECT concat(
    started, ',', id, ',', ip, ',', method, ',', path, ',', status, ',', tenant, ',', journey, ',', error, ',',
    retry_after, ',', duration_ms, ',"', user_agent, '",', asn
)
FROM events
