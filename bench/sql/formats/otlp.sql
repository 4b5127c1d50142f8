-- In JSON, with a tenth of a second's spans in each export.
SELECT to_json({resourceSpans: [{
    resource: {attributes: [{key: 'service.name', value: {stringValue: 'api'}}]},
    scopeSpans: [{spans: list({
        traceId: md5(id), spanId: ray, name: method, kind: 2,
        startTimeUnixNano: epoch_ns(ts)::VARCHAR, endTimeUnixNano: epoch_ns(ended)::VARCHAR,
        attributes: [
            to_json({key: 'http.request.method', value: {stringValue: method}}),
            to_json({key: 'url.path', value: {stringValue: path}}),
            to_json({key: 'http.response.status_code', value: {intValue: status::VARCHAR}}),
            to_json({key: 'client.address', value: {stringValue: ip}}),
            to_json({key: 'tenant.id', value: {stringValue: coalesce(tenant, '')}}),
            to_json({key: 'user_agent.original', value: {stringValue: user_agent}})
        ]
    })}]
}]})
FROM events
GROUP BY epoch_ms(ts) // 100
ORDER BY min(ts)
