use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use headroom_model::policy::Policy;
use headroom_model::time::{MINUTE, Time};
use headroom_simulate::scenarios::{MAX_SCALE, Size, preset_traffic};
use headroom_store::now;

use super::output::JsonLines;

#[derive(clap::Args)]
pub struct Simulate {
    #[arg(value_parser = PossibleValuesParser::new(Policy::preset_names()))]
    preset: String,
    #[arg(long, default_value_t = 60)]
    minutes: u32,
    /// When the traffic starts [default: so that it ends now]
    #[arg(long, value_name = "TIME")]
    from: Option<Time>,
    /// How many copies of the demo's tenants to run
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=i64::from(MAX_SCALE)))]
    scale: u16,
    /// How many further tenants call now and then, four times a day on average
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    quiet_tenants: u32,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Simulate {
    pub fn run(self) -> Result<()> {
        let minutes = i64::from(self.minutes);
        let start = self.from.unwrap_or_else(|| now().floor(MINUTE) - minutes * MINUTE);
        let size = Size { scale: self.scale, quiet_tenants: self.quiet_tenants };
        let mut traffic = preset_traffic(&self.preset, start, size, self.seed).context("no such preset")?;
        let mut output = JsonLines::stdout();
        for minute in 1..=minutes {
            traffic.run_until(start + minute * MINUTE, |answer| output.write(&answer.event));
            output.flush()?;
        }
        Ok(())
    }
}
