SET enable_progress_bar = false;
SET TimeZone = 'UTC';
-- One column without quoting is a text file.
COPY ($query) TO '$path' (FORMAT csv, HEADER false, QUOTE '', ESCAPE '');
