//! A data folder with a private Postgres of its own, and the commands that work on it.

use std::io::Write;
use std::process::{Command, Stdio};

use headroom_model::batch::Batch;
use headroom_model::findings::AddressPart;
use headroom_postgres::Postgres;
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;

pub struct Installation {
    /// Keeps the server up between commands, which saves starting it for each.
    postgres: Postgres,
    dir: TempDir,
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command that needs no database.
pub fn headroom(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Output {
    Output::of(command().env("HEADROOM_DATA_DIR", "/dev/null/none").args(arguments), stdin.as_ref())
}

fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_headroom"));
    command.env_remove("DATABASE_URL").env_remove("HEADROOM_PUBLIC_URL");
    command
}

impl Output {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The command may rightly stop before it has read everything.
            scope.spawn(move || pipe.write_all(stdin).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }
}

impl Installation {
    pub fn with(presets: &[&str]) -> Self {
        let dir = tempfile::tempdir_in("/tmp").unwrap();
        let installation = Self { postgres: Postgres::join(dir.path()).unwrap(), dir };
        for preset in presets {
            installation.run(&["policy", "apply", preset], "").success();
        }
        installation
    }

    pub fn command(&self) -> Command {
        let mut command = command();
        command.env("HEADROOM_DATA_DIR", self.dir.path());
        command
    }

    pub fn run(&self, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Output {
        Output::of(self.command().args(arguments), stdin.as_ref())
    }

    /// Runs commands as a page or the manual gives them.
    pub fn shell(&self, script: &str) -> String {
        let (mut shell, headroom) = (Command::new("bash"), self.command());
        shell.envs(headroom.get_envs().filter_map(|(name, value)| Some((name, value?)))).env_remove("DATABASE_URL");
        let script = format!("headroom() {{ {:?} \"$@\"; }}\n{script}", headroom.get_program());
        Output::of(shell.env("no_proxy", "*").args(["-ec", &script]), b"").success()
    }

    pub fn import(&self, api: &str, events: impl AsRef<[u8]>) {
        self.run(&["import", "--api", api, "-"], events).success();
    }

    /// `grant` is what follows `--role`.
    pub fn token(&self, grant: &[&str]) -> String {
        self.run(&[&["token", "create", "--role"], grant].concat(), "").success().trim().into()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.dir.path().join(name);
        std::fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    pub fn data_dir(&self) -> &std::path::Path {
        self.dir.path()
    }

    pub fn database_url(&self, database: &str) -> String {
        self.postgres.url(database)
    }

    pub async fn store(&self) -> headroom_store::database::Store {
        headroom_store::database::Server::at(&self.database_url("headroom")).unwrap().open().await.unwrap()
    }

    /// Every row of every table, as text, and all that they hold compressed.
    pub async fn dump(&self) -> String {
        let tables = self.sql("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'").await;
        let rows = Vec::from_iter(tables.iter().map(|table| format!("SELECT each::text FROM {table} each")));
        let mut texts = self.sql(&rows.join(" UNION ALL ")).await;
        texts.extend(self.unpacked().await.into_iter().map(|(_, text)| text));
        texts.join("\n")
    }

    /// What is stored compressed, as text, each with the name of its table.
    pub async fn unpacked(&self) -> Vec<(&'static str, String)> {
        let bytes_of = async |query| Vec::from_iter(self.sql(query).await.iter().map(|hex| hex::decode(hex).unwrap()));
        let mut texts = Vec::new();
        for block in bytes_of("SELECT encode(data, 'hex') FROM blocks WHERE damaged_at IS NULL").await {
            texts.extend(Batch::unpack(&block).unwrap().events().map(|event| ("blocks", format!("{event:?}"))));
        }
        let mut connection = PgConnection::connect(&self.database_url("headroom")).await.unwrap();
        let parts = sqlx::query_scalar::<_, AddressPart>("SELECT address_parts FROM address_parts");
        for part in parts.fetch_all(&mut connection).await.unwrap() {
            texts.push(("address_parts", format!("{:?}", part.entries().unwrap())));
        }
        let links = "SELECT encode(packed, 'hex') FROM links, unnest(ARRAY[journeys, keys, lookups, inputs]) AS packed
                     WHERE packed IS NOT NULL";
        for (table, query) in [("links", links), ("checkpoints", "SELECT encode(state, 'hex') FROM checkpoints")] {
            // The first byte gives the format.
            let frames = bytes_of(query).await.into_iter().map(|packed| zstd::decode_all(&packed[1..]).unwrap());
            texts.extend(frames.map(|bytes| (table, String::from_utf8_lossy(&bytes).into_owned())));
        }
        texts
    }

    /// The rows of a query whose one column is text.
    pub async fn sql(&self, query: &str) -> Vec<String> {
        let mut connection = PgConnection::connect(&self.database_url("headroom")).await.unwrap();
        sqlx::query_scalar(sqlx::AssertSqlSafe(query)).fetch_all(&mut connection).await.unwrap()
    }
}
