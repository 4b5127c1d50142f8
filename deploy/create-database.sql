-- For psql, as a superuser. Without HEADROOM_DB_PASSWORD the role has no password, which suits peer authentication.
\set password ''
\getenv password HEADROOM_DB_PASSWORD
CREATE ROLE headroom LOGIN PASSWORD :'password';
CREATE DATABASE headroom OWNER headroom ENCODING UTF8 TEMPLATE template0;
REVOKE ALL ON DATABASE headroom FROM PUBLIC;
