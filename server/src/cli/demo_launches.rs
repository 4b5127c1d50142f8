//! Launches for the demo: one in each state that it can show, and one that its traffic has just played.

use anyhow::{Context, Result};
use headroom_model::policy::Policy;
use headroom_model::time::{DAY, HOUR, MINUTE, Micros};
use headroom_service::planning::Entry;
use headroom_simulate::planner::Launch;
use headroom_store::database::Store;
use headroom_store::now;

/// An API, a name, a note, the start from the top of this hour, whether ops has reviewed it, and its file.
const LAUNCHES: [(&str, &str, &str, Micros, bool, &str); 5] = [
    (
        "verify",
        "Payroll loans campaign",
        "A push notification to customers with prepaid phones.",
        4 * DAY,
        true,
        "tenant = 'banco-andino'; minutes = 45; users_per_minute = 14; arrivals = 'spike'; spike_minutes = 15
         mix = { standard = 0.6, liveness = 0.4 }; shared_fraction = 0.7; shared_ips = 3; baseline_users_per_minute = 2",
    ),
    (
        "verify",
        "Credit line for shops",
        "Our server polls for each result.",
        9 * DAY,
        false,
        "tenant = 'rio-loans'; minutes = 120; users_per_minute = 20; poll_seconds = 0.5; result_seconds = 2.5",
    ),
    (
        "verify",
        "New sign-up flow",
        "",
        2 * DAY,
        true,
        "tenant = 'caju-market'; minutes = 240; users_per_minute = 4; arrivals = 'ramp'; baseline_users_per_minute = 9",
    ),
    (
        "verify",
        "Festival ticket sale",
        "",
        -HOUR + 21 * MINUTE,
        true,
        "tenant = 'mango-tickets'; minutes = 6; users_per_minute = 42; retries = 2; retry_seconds = 1
         mix = { standard = 0.55, with_back = 0.25, liveness = 0.2 }",
    ),
    (
        "messaging",
        "Monthly invoices",
        "",
        3 * DAY,
        true,
        "tenant = 'atlas-retail'; job_size = 20000; job_per_second = 25; mix = { messages = 1 }",
    ),
];

pub async fn seed(store: &Store) -> Result<()> {
    for (api, name, note, after, is_reviewed, keys) in LAUNCHES {
        let (policy, admin) =
            (Policy::preset(api).context("no such preset")?, store.operator().launch_admin(api).await?);
        let (launch, starts_at) = (Launch::from_toml(&keys.replace(';', "\n"), &policy)?, now().floor(HOUR) + after);
        let draft =
            Entry { name: name.into(), note: note.into(), starts_at, deploy_by: None, launch }.draft_under(&policy)?;
        if is_reviewed {
            admin.save(None, &draft).await?
        } else {
            admin.announce(&draft).await?
        };
    }
    Ok(())
}
