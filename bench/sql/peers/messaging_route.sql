CASE
    WHEN starts_with(path, '/v1/') THEN 'v1'
    WHEN method = 'POST' AND path = '/messages' THEN 'messages'
    WHEN method = 'POST' AND path = '/notifications' THEN 'notifications'
    WHEN method = 'POST' AND path = '/commands' THEN 'commands'
    ELSE 'other'
END
