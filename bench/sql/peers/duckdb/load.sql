SET enable_progress_bar = false;
SET preserve_insertion_order = false;

CREATE TABLE events AS
SELECT *, $route AS route FROM read_ndjson('$log', columns = $columns);

-- Looking for repeats afterwards costs less than a primary key or DISTINCT ON.
DELETE FROM events USING (SELECT ts, id, min(rowid) AS kept FROM events GROUP BY ts, id HAVING count(*) > 1) repeated
WHERE events.ts = repeated.ts AND events.id = repeated.id AND events.rowid <> kept;

CREATE VIEW requests AS
SELECT *, date_trunc('minute', ts) AS minute, date_trunc('second', ts) AS second FROM events;
