-- One address hammers with a revoked key. Each minute its first 100 requests pass the limit, and the rest are 429s.
SELECT to_json({
    ts: strftime(TIMESTAMPTZ '$start' + to_milliseconds(n * 60000 // $a_minute), '%Y-%m-%dT%H:%M:%S.%gZ'),
    id: printf('%016x-GRU', hash(n)),
    ip: '203.0.113.63',
    method: 'POST',
    path: '/v1/verify/init',
    status: if(n % $a_minute < 100, 401, 429),
    error: if(n % $a_minute < 100, 'invalid_api_key', 'rate_limited'),
    duration_ms: 1,
    user_agent: 'Go-http-client/2.0'
})
FROM range($events) AS numbers (n)
