SELECT to_json({
    started_at: epoch_ms(ts), client_ip: ip, source: 'upstream', upstream_status: status::VARCHAR,
    request: {
        id: md5(id), method: method, uri: path, url: url, size: 310,
        headers: {host: 'api.example.com', 'user-agent': user_agent}
    },
    response: {status: status, size: 240, headers: {'retry-after': retry_after::VARCHAR, 'ratelimit-limit': '60'}},
    consumer: {id: md5(tenant)::UUID, username: tenant},
    latencies: {kong: 1, proxy: duration_ms - 1, request: duration_ms}
})
FROM events
