SELECT format(
    'https {} app/demo/0123456789abcdef {}:50412 192.0.2.10:8080 0.000 {:.3f} 0.000 {} {} 310 240 "{} {} HTTP/1.1" "{}" '
    || 'ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2 '
    || 'arn:aws:elasticloadbalancing:sa-east-1:111122223333:targetgroup/demo/0123456789abcdef '
    || '"Root=1-6b5f2a6b-00000000{}" "api.example.com" "session-reused" 0 {} "forward" "-" "-" "192.0.2.10:8080" "{}" "-" "-"',
    strftime(ended, '%Y-%m-%dT%H:%M:%S.%fZ'), ip, duration_ms / 1000, status, status, method, url, user_agent,
    ray, strftime(ts, '%Y-%m-%dT%H:%M:%S.%fZ'), status
)
FROM events
