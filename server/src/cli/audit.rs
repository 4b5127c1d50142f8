use anyhow::Result;
use headroom_model::time::SECOND;
use headroom_store::access::{Action, AuditEntry, AuditQuery};

use super::database::Database;
use super::one_of;
use super::output::{JsonLines, or_dash, print_table};

#[derive(clap::Args)]
pub struct Audit {
    #[arg(long, value_parser = one_of::<Action>())]
    action: Option<Action>,
    #[arg(long)]
    tenant: Option<String>,
    /// How many of the newest entries to print
    #[arg(long, default_value_t = 100)]
    entries: u32,
    /// Print one entry a line instead of a table
    #[arg(long)]
    json: bool,
}

impl Audit {
    pub async fn run(self) -> Result<()> {
        let query = AuditQuery { action: self.action, tenant: self.tenant, before: None };
        let entries = Database::administer(async |admin| admin.audit(&query, self.entries.into()).await).await?;
        if self.json {
            let mut output = JsonLines::stdout();
            entries.iter().for_each(|entry| output.write(entry));
            return Ok(output.flush()?);
        }
        let row = |AuditEntry { at, actor, ip, action, api, tenant, detail, .. }| {
            [
                at.floor(SECOND).to_string(),
                actor,
                or_dash(ip),
                action.to_string(),
                or_dash(api),
                or_dash(tenant),
                or_dash(detail),
            ]
        };
        Ok(print_table(["TIME", "WHO", "ADDRESS", "ACTION", "API", "TENANT", "DETAIL"], entries.into_iter().map(row))?)
    }
}
