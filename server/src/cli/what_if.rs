use anyhow::Result;
use headroom_model::policy::Setting;
use headroom_model::time::Time;
use headroom_model::what_if::{Report, Shift};
use headroom_pipeline::what_if::{Replay, Step};
use headroom_service::text::Locale;
use headroom_store::database::Store;
use headroom_store::filter::{Filter, Last};
use headroom_store::what_if::{Change, Question};
use serde_json::json;

use super::database::Database;
use super::input::progress_bar;
use super::output::{JsonLines, or_dash, print_table};
use super::policy;

const MOST_TENANTS: usize = 30;

#[derive(clap::Args)]
pub struct WhatIf {
    #[arg(long)]
    api: String,
    /// Change one key of a limit, such as ip.max=200 or ip.algorithm=sliding_log; may be repeated
    #[arg(long = "set", value_name = "LIMIT.KEY=VALUE")]
    settings: Vec<Setting>,
    /// A preset's name or a TOML file [default: the policy in effect at the end of the period]
    #[arg(long)]
    policy: Option<String>,
    /// [default: the first stored event]
    #[arg(long, value_name = "TIME")]
    from: Option<Time>,
    /// [default: the last stored event]
    #[arg(long, value_name = "TIME")]
    to: Option<Time>,
    /// A period that ends now, such as 7d
    #[arg(long, value_name = "LENGTH", conflicts_with_all = ["from", "to"])]
    last: Option<Last>,
    /// Print the whole report as JSON
    #[arg(long)]
    json: bool,
}

impl WhatIf {
    pub async fn run(self) -> Result<()> {
        let toml = self.policy.as_deref().map(policy::load).transpose()?.map(|policy| policy.text);
        let change = Change { toml, settings: self.settings.clone() };
        let (Question { period, changes, .. }, report, caveats) =
            Database::Main.run_briefly(async |store| self.replay(&store, &change).await).await?;
        if self.json {
            let mut output = JsonLines::stdout();
            output.write(&json!({ "from": period.from, "to": period.to, "changes": changes, "report": report, "caveats": caveats }));
            return Ok(output.flush()?);
        }
        let locale = Locale::default();
        println!("{} UTC: {}\n{}\n", locale.period(period), locale.changes(&changes), locale.what_if(&report));
        print_shifts("LIMIT", report.limits.iter().map(|each| (&each.limit, each.shift)))?;
        report.moves.iter().for_each(|each| println!("{}", locale.moved(each)));
        println!();
        print_shifts("TENANT", report.tenants.iter().take(MOST_TENANTS).map(|each| (&each.tenant, each.shift)))?;
        if report.tenants.len() > MOST_TENANTS {
            println!("`--json` has all {} tenants.", report.tenants.len());
        }
        println!("\n{}", caveats.join("\n"));
        Ok(())
    }

    async fn replay(&self, store: &Store, change: &Change) -> Result<(Question, Report, Vec<String>)> {
        let reader = store.operator().reader(&self.api).await?;
        let period = Filter { from: self.from, to: self.to, last: self.last, ..Filter::default() }.period();
        let question = reader.question(period, change).await?;
        let progress = progress_bar("Replaying", "{human_pos}/{human_len} events");
        let mut replay = Replay::start(&reader, &question).await?;
        progress.set_length(replay.total.unsigned_abs());
        loop {
            progress.set_position(replay.replayed.unsigned_abs());
            match replay.advance().await? {
                Step::Going(rest) => replay = rest,
                Step::Done(report) => {
                    let caveats = Locale::default().caveats(&reader, question.period, &report);
                    return Ok((question, report, caveats));
                }
            }
        }
    }
}

fn print_shifts<'a>(of: &str, rows: impl Iterator<Item = (&'a Option<String>, Shift)>) -> std::io::Result<()> {
    let row = |(name, Shift { before, after, vanished, appeared, moved }): (&Option<String>, _)| {
        let [before, after, vanished, appeared, moved] =
            [before, after, vanished, appeared, moved].map(|hits| Locale::default().number(hits));
        [
            or_dash(name.as_ref().map(|name| name.replace(char::is_control, " "))),
            before,
            after,
            vanished,
            appeared,
            moved,
        ]
    };
    print_table([of, "BEFORE", "AFTER", "VANISH", "APPEAR", "MOVE"], rows.map(row))
}
