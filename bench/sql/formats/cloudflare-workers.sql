SELECT to_json({
    EventType: 'fetch', EventTimestampMs: epoch_ms(ts), Outcome: 'ok', ScriptName: 'api', WallTimeMs: duration_ms,
    Event: {RayID: ray, Request: {Method: method, URL: url}, Response: {Status: status}},
    Logs: [{
        Level: 'log', TimestampMs: epoch_ms(ended),
        Message: [to_json({ip: ip, tenant: tenant, journey: journey, error: error, retry_after: retry_after})::VARCHAR]
    }],
    Exceptions: []
})
FROM events
