SET work_mem = '512MB';
SET jit = off;
