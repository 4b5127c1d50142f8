SELECT to_json({
    msec: format('{:.3f}', epoch(ended)), request_time: format('{:.3f}', duration_ms / 1000), request_id: md5(id),
    remote_addr: '192.0.2.10', http_cf_connecting_ip: ip, request_method: method, request_uri: path,
    status: status::VARCHAR, limit_req_status: if(status = 429, 'REJECTED', 'PASSED'),
    http_x_tenant_id: coalesce(tenant, ''), http_user_agent: user_agent
})
FROM events
