SELECT format(
    '{} - {} [{}] "{}" {} 162 "-" "{}"',
    ip, coalesce(tenant, '-'), strftime(ts, '%d/%b/%Y:%H:%M:%S +0000'), request, status, user_agent
)
FROM events
