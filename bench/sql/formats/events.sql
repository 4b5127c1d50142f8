SELECT *,
       strftime(ts, '%Y-%m-%dT%H:%M:%S.%gZ') AS started,
       ts + to_milliseconds(duration_ms) AS ended,
       split_part(id, '-', 1) AS ray,
       method || ' ' || path || ' HTTP/1.1' AS request,
       'https://api.example.com' || path AS url
FROM read_ndjson('$log', columns = $columns)
