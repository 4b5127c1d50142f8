SELECT to_json({
    ClientIP: ip, ClientRequestHost: 'api.example.com', ClientRequestMethod: method, ClientRequestURI: path,
    ClientRequestUserAgent: user_agent, EdgeResponseStatus: status, OriginResponseStatus: status,
    EdgeStartTimestamp: epoch_ns(ts), EdgeEndTimestamp: epoch_ns(ended), EdgeTimeToFirstByteMs: duration_ms,
    RayID: ray, ParentRayID: '00', WorkerSubrequest: false, ClientRequestSource: 'eyeball', EdgeColoCode: 'GRU',
    ClientASN: coalesce(asn, 64501), ClientCountry: 'br',
    RequestHeaders: {'x-tenant-id': tenant}, ResponseHeaders: {'retry-after': retry_after::VARCHAR}
})
FROM events
