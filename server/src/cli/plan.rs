use std::fmt::{self, Write};
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use headroom_model::policy::{Ceiling, Policy};
use headroom_model::time::SECOND;
use headroom_service::text::Locale;
use headroom_simulate::planner::{self, Failure, Launch, Required};

use super::output::{JsonLines, or_dash};
use super::policy;

const MAX_FILE_BYTES: u64 = 64 * 1024;

#[derive(clap::Args)]
pub struct Plan {
    /// A preset's name, or a TOML file
    #[arg(long)]
    policy: String,
    /// Print the whole plan as JSON instead of a summary
    #[arg(long)]
    json: bool,
    /// A launch file; `-` is standard input
    #[arg(value_name = "LAUNCH.toml")]
    launch: PathBuf,
}

impl Plan {
    pub fn run(self) -> Result<()> {
        let policy = policy::load(&self.policy)?;
        let launch = self.read(&policy).with_context(|| self.launch.display().to_string())?;
        let plan = planner::Plan::of(&policy, &launch)?;
        if !self.json {
            return Ok(io::Write::write_all(&mut io::stdout(), summary(&policy, &plan)?.as_bytes())?);
        }
        let mut output = JsonLines::stdout();
        output.write(&plan);
        Ok(output.flush()?)
    }

    fn read(&self, policy: &Policy) -> Result<Launch> {
        let file: Box<dyn Read> =
            if self.launch.as_os_str() == "-" { Box::new(io::stdin()) } else { Box::new(File::open(&self.launch)?) };
        let text = io::read_to_string(file.take(MAX_FILE_BYTES + 1))?;
        ensure!(text.len() as u64 <= MAX_FILE_BYTES, "a launch file is at most {} KiB", MAX_FILE_BYTES / 1024);
        Ok(Launch::from_toml(&text, policy)?)
    }
}

fn summary(policy: &Policy, plan: &planner::Plan) -> Result<String, fmt::Error> {
    let (locale, forecast) = (Locale::default(), &plan.forecast);
    let mut text = format!("{}\n\n", locale.plan_answer(plan));
    let (mean, p95) = (locale.pct(forecast.failed_users_pct.mean), locale.pct(forecast.failed_users_pct.p95));
    let margin = locale.margin(forecast.margin_pct);
    writeln!(text, "Failing       {mean} {margin} on average and {p95} at p95, over {} runs", forecast.runs)?;
    if let Some(first) = &forecast.first_break {
        let (after, share) = (locale.length(first.after_seconds * SECOND), locale.pct(first.runs_pct));
        writeln!(text, "Breaks first  {}, after {after}; a limit breaks in {share} of runs", first.limit)?;
    }
    writeln!(text, "Safe rate     {}", locale.safe_pace(plan))?;

    let outcome = |pct, margin_pct, fits, what: String| {
        format!("{:>7} {:<5}  {what}{}", locale.pct(pct), locale.margin(margin_pct), if fits { " (fits)" } else { "" })
    };
    let required =
        plan.required.iter().map(|Required { limit, max, current_max }| format!("  {limit}: {current_max} → {max}"));
    let failures = forecast.failures.iter().map(|Failure { limit, route, users_pct }| {
        format!("{:>7}  at {route}, refused by {limit}", locale.pct(*users_pct))
    });
    let remedies = plan
        .remedies
        .iter()
        .map(|remedy| outcome(remedy.failed_users_pct, remedy.margin_pct, remedy.fits, locale.remedy(policy, remedy)));
    let addresses = plan
        .by_shared_ips
        .iter()
        .map(|case| outcome(case.failed_users_pct, case.margin_pct, case.fits, format!("with {}", case.shared_ips)));
    let peaks =
        forecast.limits.iter().map(|limit| format!("  {}: {:.0} of {}", limit.limit, limit.peak(), limit.capacity));
    let ceilings = plan.ceilings.iter().map(|Ceiling { flow, requests, users_per_ip, users_per_tenant }| {
        format!(
            "  {flow} ({requests} requests): {} for each address, {} for each tenant",
            or_dash(*users_per_ip),
            or_dash(*users_per_tenant)
        )
    });
    let sections: [(_, Vec<_>); _] = [
        ("Limits to deploy", required.collect()),
        ("Failing without a deploy, after one change", remedies.collect()),
        ("Where they fail", failures.collect()),
        ("Failing by number of shared addresses", addresses.collect()),
        ("Mean peak counts", peaks.collect()),
        ("Users a minute, by plain arithmetic", ceilings.collect()),
        ("Assumptions", locale.assumptions(policy, &plan.launch).iter().map(|line| format!("  {line}")).collect()),
    ];
    for (heading, lines) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        writeln!(text, "\n{heading}\n{}", lines.join("\n"))?;
    }
    Ok(text)
}
