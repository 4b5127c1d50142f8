use std::io::{self, Write};
use std::sync::{Arc, mpsc};

use anyhow::Result;
use headroom_store::MemoryArchive;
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
        block_in_place(|| self.input.read_blocks(|blocks| Ok(sender.send(blocks)?)))?;
        let findings = MemoryArchive::new(blocks.try_iter().flatten().collect()).analyse(policy.clone()).await?;
        if !self.json {
            return Ok(io::stdout().write_all(summary::of(&policy, &findings)?.as_bytes())?);
        }
        let mut output = JsonLines::stdout();
        findings.iter().flat_map(|found| &found.linked.hits).for_each(|hit| output.write(hit));
        Ok(output.flush()?)
    }
}
