//! Replaces the secret keys that release 0.1.0 stored in clear by their fingerprints.

use std::borrow::Cow;
use std::collections::BTreeSet;

use headroom_model::batch::Batch;
use headroom_model::event::Event;
use headroom_model::policy::Policy;
use headroom_model::secrets::key_as_kept;
use headroom_model::time::{Minute, Time};
use headroom_store::blocks::{self, Block};
use headroom_store::compute;
use headroom_store::database::{Connection, Store};
use headroom_store::derived::reset;
use headroom_store::error::Result;
use headroom_store::upkeep::stored_secrets;
use headroom_store::{pending, policies};
use itertools::Itertools;
use rayon::prelude::*;

type Secrets = BTreeSet<String>;

/// Each API is one transaction, so one that is interrupted is done again at the next start.
pub(super) async fn fingerprint_stored(store: &Store) -> Result<()> {
    let apis = stored_secrets::apis_to_search(&mut *store.connection().await?).await?;
    for api in apis {
        let mut tx = store.begin().await?;
        pending::wait_for_turn(&mut tx, &api).await?;
        if !stored_secrets::claim(&mut tx, &api).await? {
            continue;
        }
        in_policies(&mut tx, &api).await?;
        let (mut secrets, rewritten) = in_blocks(&mut tx, &api).await?;
        secrets.extend(stored_secrets::keys_in_alerts(&mut tx, &api).await?.into_iter().filter(|key| is_secret(key)));
        if !secrets.is_empty() {
            stored_secrets::replace_in_rows(&mut tx, &api, &secrets).await?;
            // Stored counters and indexes know a key by a hash of it, so they are made again.
            let versions = policies::versions(&mut *tx, &api).await?;
            reset::queue_linked(&mut tx, &versions, &rewritten).await?;
            tracing::warn!(api, keys = secrets.len(), "replaced stored API keys that look secret by fingerprints");
        }
        tx.commit().await?;
    }
    Ok(())
}

fn is_secret(key: &str) -> bool {
    matches!(key_as_kept(key), Cow::Owned(_))
}

/// Reading a policy takes the secrets out of its text.
async fn in_policies(tx: &mut Connection, api: &str) -> Result<()> {
    for text in policies::texts(tx, api).await? {
        let policy: Policy = text.parse()?;
        policies::replace_text(tx, api, &text, &policy.text).await?;
    }
    Ok(())
}

/// Gives the secrets that it found, and the minutes that held them, in order.
async fn in_blocks(tx: &mut Connection, api: &str) -> Result<(Secrets, Vec<Minute>)> {
    let (mut secrets, mut changed) = (Secrets::new(), Vec::new());
    for minutes in blocks::read::groups(tx, api, Time::PLAUSIBLE).await? {
        let stored = blocks::read::exactly(tx, api, &minutes).await?;
        let rewrite = move || stored.par_iter().map(without_secrets).collect::<Result<Vec<_>>>();
        let (rewritten, found): (Vec<_>, Vec<_>) = compute(rewrite).await?.into_iter().flatten().unzip();
        blocks::write::overwrite(tx, api, &rewritten).await?;
        changed.extend(rewritten.iter().map(Block::minute).dedup());
        secrets.extend(found.into_iter().flatten());
    }
    Ok((secrets, changed))
}

/// The block with fingerprints for its secrets, and those secrets. Nothing if it has none.
fn without_secrets(block: &Block) -> Result<Option<(Block, Secrets)>> {
    let batch = block.batch()?;
    let keys = batch.events().filter_map(|event| event.key).unique();
    let secrets = Secrets::from_iter(keys.filter(|key| is_secret(key)).map(String::from));
    if secrets.is_empty() {
        return Ok(None);
    }
    let mut rewritten = Batch::default();
    for event in batch.events() {
        let key = event.key.map(key_as_kept);
        rewritten.push(&Event { key: key.as_deref(), ..event });
    }
    Ok(Some((block.with_events(&rewritten), secrets)))
}
