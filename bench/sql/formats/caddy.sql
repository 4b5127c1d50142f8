SELECT to_json({
    level: 'info', ts: epoch(ended), logger: 'http.log.access.log0', msg: 'handled request',
    request: {
        remote_ip: '192.0.2.10', remote_port: '50412', client_ip: ip, proto: 'HTTP/2.0', method: method,
        host: 'api.example.com', uri: path, headers: {'User-Agent': [user_agent]}
    },
    user_id: coalesce(tenant, ''), duration: duration_ms / 1000, size: 80, status: status,
    resp_headers: {'X-Request-Id': [id], 'Retry-After': [retry_after::VARCHAR]}
})
FROM events
