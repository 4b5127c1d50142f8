use std::io::{self, Write};
use std::sync::{Arc, mpsc};

use anyhow::Result;
use headroom_pipeline::analyse;
use tokio::task::block_in_place;

use super::input::Input;
use super::output::JsonLines;
use super::{policy, summary};

#[derive(clap::Args)]
pub struct Explain {
    /// A preset's name, or a TOML file
    #[arg(long)]
    policy: String,
    /// Print one hit a line instead of a summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

impl Explain {
    pub async fn run(self) -> Result<()> {
        let policy = Arc::new(policy::load(&self.policy)?);
        let (sender, blocks) = mpsc::channel();
        block_in_place(|| self.input.read_blocks(|chunk| Ok(sender.send(chunk.blocks)?)))?;
        let mut findings = analyse::in_memory(policy.clone(), blocks.try_iter().flatten().collect()).await?;
        if !self.json {
            return Ok(io::stdout().write_all(summary::of(&policy, &findings)?.as_bytes())?);
        }
        if let Some(warning) = summary::fit_warning(&findings) {
            eprintln!("{warning}");
        }
        let Some(last_minute) = findings.last().map(|last| last.minute) else { return Ok(()) };
        let mut output = JsonLines::stdout();
        for hit in findings.iter_mut().flat_map(|found| &mut found.linked.hits) {
            hit.mark_open_from(last_minute.first_with_open_journeys());
            output.write(hit);
        }
        Ok(output.flush()?)
    }
}
