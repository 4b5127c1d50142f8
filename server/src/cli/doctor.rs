//! Looks an installation over, and says what to mend.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use headroom_model::time::{MINUTE, Micros, SECOND};
use headroom_store::blocks::damage::DamagedMinute;
use headroom_store::database::Store;
use headroom_store::upkeep::vitals::{ApiVitals, DatabaseVitals};
use headroom_store::{blocks, now};
use itertools::Itertools;

use super::database::{Database, setting};
use crate::http::{Settings, has_islands};

const OLDEST_POSTGRES: i32 = 15;
/// These guard the server's own disk, where Neon keeps nothing that must last.
const LOCAL_DISK_SETTINGS: [&str; 2] = ["fsync", "full_page_writes"];
const CLOCK_TOLERANCE: Micros = 5 * SECOND;
/// Live traffic keeps a few minutes pending all the time.
const USUAL_PENDING_MINUTES: i64 = 10;
const DAMAGED_MINUTES_SHOWN: usize = 10;
const USUAL_SILENCE: Micros = 15 * MINUTE;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Level {
    Ok,
    Warn,
    Fail,
}

#[derive(Default)]
struct Report(Vec<(Level, String)>);

pub async fn run() -> Result<()> {
    let mut report = Report::default();
    report.on_settings();
    if let Err(error) = Database::Main.run_briefly(async |store| report.on_store(&store).await).await {
        report.add(Level::Fail, format!("Postgres: {error:#}"));
    }
    for (level, finding) in &report.0 {
        writeln!(io::stdout(), "{level:4}  {finding}")?;
    }
    let failures = report.0.iter().filter(|(level, _)| *level == Level::Fail).count();
    ensure!(failures == 0, "checks that failed: {failures}");
    Ok(())
}

impl Report {
    fn add(&mut self, level: Level, finding: impl Display) {
        self.0.push((level, finding.to_string()));
    }

    fn add_if(&mut self, is_so: bool, level: Level, finding: impl Display) {
        if is_so {
            self.add(level, finding);
        }
    }

    fn on_settings(&mut self) {
        self.add(Level::Ok, concat!("Headroom ", env!("CARGO_PKG_VERSION")));
        self.add_if(
            !has_islands(),
            Level::Warn,
            "This build had no wasm target, so pages do not refresh by themselves",
        );
        match Settings::from_env(([127, 0, 0, 1], 3000).into()) {
            Ok(Settings { url, .. }) if url.is_https() => self.add(Level::Ok, format!("Links go to {url}")),
            Ok(_) => {
                self.add(Level::Warn, "HEADROOM_PUBLIC_URL is not https, which suits only this machine's own user");
            }
            Err(error) => self.add(Level::Fail, format!("{error:#}")),
        }
    }

    async fn on_store(&mut self, store: &Store) -> Result<()> {
        self.on_database(&store.database_vitals().await?);
        let has_accounts = store.has_accounts().await?;
        self.add_if(!has_accounts, Level::Warn, "No one has an account; see `headroom account add`");
        let apis = store.operator().api_vitals().await?;
        self.add_if(apis.is_empty(), Level::Warn, "No API is registered; see `headroom policy apply`");
        for api in &apis {
            let damaged = blocks::read::check_all(&mut *store.connection().await?, &api.api).await?;
            self.on_api(api, &damaged);
        }
        Ok(())
    }

    fn on_database(&mut self, database: &DatabaseVitals) {
        let DatabaseVitals { version, role, encoding, tls, .. } = database;
        let is_private = setting("DATABASE_URL").is_none();
        let (which, megabytes) =
            (if is_private { "The private Postgres" } else { "Postgres" }, database.bytes / 1_000_000);
        let way = tls.as_ref().map_or("without TLS".into(), |tls| format!("over {tls}"));
        self.add(Level::Ok, format!("{which} {version} holds {megabytes} MB, and is reached as `{role}` {way}"));
        self.add_if(database.major_version < OLDEST_POSTGRES, Level::Fail, "Postgres must be 15 or later");
        self.add_if(encoding != "UTF8", Level::Fail, format!("The database is in {encoding}, and must be in UTF8"));
        for name in &database.unsafe_settings {
            if database.is_neon && LOCAL_DISK_SETTINGS.contains(&name.as_str()) {
                self.add(Level::Ok, format!("`{name}` is off, as it is by design on Neon"));
            } else {
                self.add(Level::Fail, format!("`{name}` is off, so a crash can lose events that were acknowledged"));
            }
        }
        let is_exposed = tls.is_none() && !database.is_local;
        self.add_if(
            is_exposed,
            Level::Warn,
            "Add `sslmode=verify-full` to DATABASE_URL, unless the network is private",
        );
        let is_too_strong = database.is_superuser && !is_private;
        self.add_if(is_too_strong, Level::Warn, format!("`{role}` is a superuser; owning the database is enough"));
        let (apart, seconds) = (database.clock_ahead.abs(), database.clock_ahead.abs() / SECOND);
        self.add_if(apart > CLOCK_TOLERANCE, Level::Warn, format!("This host's clock is {seconds} s off Postgres's"));
    }

    fn on_api(&mut self, vitals: &ApiVitals, damaged: &[DamagedMinute]) {
        let ApiVitals { api, pending_minutes, failing_minutes, .. } = vitals;
        let findings = self.0.len();
        self.add_if(!damaged.is_empty(), Level::Fail, format!("{api}: {}", describe_damage(damaged)));
        let failing =
            format!("{api}: minutes that could not be analysed: {failing_minutes}; the server's log says why");
        self.add_if(*failing_minutes > 0, Level::Fail, failing);
        let behind = format!("{api}: {pending_minutes} minutes wait for analysis; is `headroom serve` running?");
        self.add_if(*pending_minutes > USUAL_PENDING_MINUTES, Level::Warn, behind);
        for source in &vitals.sources {
            let (name, lines) = (&source.name, source.rejected_today);
            self.add_if(lines > 0, Level::Warn, format!("{api}: lines that `{name}` rejected today: {lines}"));
            if let Some(last) = source.last_received.filter(|&last| now() - last > USUAL_SILENCE) {
                self.add(Level::Warn, format!("{api}: `{name}` has posted nothing since {}", last.floor(SECOND)));
            }
        }
        self.add_if(self.0.len() == findings, Level::Ok, format!("{api}: its analysis is up to date"));
    }
}

pub fn describe_damage(damaged: &[DamagedMinute]) -> String {
    let events: i64 = damaged.iter().map(|damaged| damaged.lost_events).sum();
    let minutes = damaged.iter().take(DAMAGED_MINUTES_SHOWN).map(|damaged| damaged.minute.start()).join(", ");
    let more = match damaged.len().saturating_sub(DAMAGED_MINUTES_SHOWN) {
        0 => String::new(),
        others => format!(" and {others} later minutes"),
    };
    format!(
        "damaged blocks have been set aside at {minutes}{more}; events lost: {events}. Import that log again to repair them"
    )
}
