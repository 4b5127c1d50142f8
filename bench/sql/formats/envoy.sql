SELECT format(
    '[{}] "{}" {} {} 310 240 {} - "{}" "{}" "00000000-0000-4000-{}-{}" "api.example.com" "192.0.2.10:8080"',
    started, request, status, if(status = 429, 'RL', '-'), duration_ms, ip, user_agent, ray[:4], ray[5:]
)
FROM events
