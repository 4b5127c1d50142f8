use anyhow::{Result, ensure};
use headroom_model::time::{Period, Time};

/// Some or all of an API's history.
#[derive(clap::Args)]
pub struct Span {
    #[arg(long)]
    pub api: String,
    /// Inclusive, as RFC 3339 [default: the first event]
    #[arg(long, value_name = "TIME")]
    from: Option<Time>,
    /// Exclusive [default: past the last event]
    #[arg(long, value_name = "TIME")]
    to: Option<Time>,
}

impl Span {
    pub fn period(&self) -> Result<Period> {
        let all = Time::PLAUSIBLE;
        let period = Period { from: self.from.unwrap_or(all.from), to: self.to.unwrap_or(all.to) };
        ensure!(period.from < period.to, "`--from` must be before `--to`");
        Ok(period)
    }
}
