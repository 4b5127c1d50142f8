CASE
    WHEN method = 'POST' AND path = '/v1/verify/init' THEN 'init'
    WHEN method = 'POST' AND path = '/v1/verify/submit' THEN 'submit'
    WHEN method = 'PUT' AND starts_with(path, '/v1/verify/upload/') THEN 'upload'
    WHEN method = 'GET' AND starts_with(path, '/v1/verify/challenge/') THEN 'challenge'
    WHEN method = 'GET' AND starts_with(path, '/v1/verify/') THEN 'status'
    ELSE 'none'
END
