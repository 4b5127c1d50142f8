use anyhow::Result;

use super::input::Input;
use super::output::JsonLines;

#[derive(clap::Args)]
pub struct Inspect {
    #[command(flatten)]
    input: Input,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let mut output = JsonLines::stdout();
        self.input.read_in_order(|chunk| {
            let tally = chunk.decode(|event| output.write(event));
            Ok(output.flush().map(|()| tally)?)
        })?;
        Ok(())
    }
}
