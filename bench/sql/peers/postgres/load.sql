-- The quote and the delimiter cannot occur in JSON, so each line is one value.
CREATE FOREIGN TABLE lines_$share (line jsonb) SERVER files
OPTIONS (program 'split --number l/$share/$shares $log', format 'csv', quote e'\x01', delimiter e'\x02');

INSERT INTO events
SELECT parsed.*, $route FROM lines_$share, jsonb_populate_record(NULL::event, line) parsed
ON CONFLICT DO NOTHING;
