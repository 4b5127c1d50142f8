//! What one pass keeps for the next. A live minute is analysed every second or so, and little of its input is new.

use headroom_model::time::Minute;
use sqlx::PgConnection;

use super::linking::Indexes;
use super::loaded::Loaded;
use crate::error::Result;

/// For one API. It only saves work: whatever another process has changed meanwhile is read again.
#[derive(Default)]
pub struct Recent {
    loaded: Loaded,
    indexes: Indexes,
    /// The transaction that wrote each of those indexes, in order of minute.
    editions: Vec<(Minute, String)>,
}

impl Recent {
    /// How many it holds in memory.
    pub fn requests(&self) -> usize {
        self.loaded.requests()
    }

    /// The indexes must be as `tx` has them.
    pub(super) async fn new(tx: &mut PgConnection, api: &str, loaded: Loaded, indexes: Indexes) -> Result<Self> {
        Ok(Self { loaded, editions: editions(tx, api, &indexes).await?, indexes })
    }

    /// Leaves out the indexes that have been rewritten or deleted since.
    pub(super) async fn open(self, tx: &mut PgConnection, api: &str) -> Result<(Loaded, Indexes)> {
        let Self { loaded, mut indexes, editions: mut unchanged } = self;
        let current = editions(tx, api, &indexes).await?;
        unchanged.retain(|edition| current.binary_search(edition).is_ok());
        indexes.retain(|minute| unchanged.binary_search_by_key(&minute, |(minute, _)| *minute).is_ok());
        Ok((loaded, indexes))
    }
}

async fn editions(tx: &mut PgConnection, api: &str, indexes: &Indexes) -> Result<Vec<(Minute, String)>> {
    let rows = sqlx::query!(
        r#"SELECT minute AS "minute: Minute", xmin::text AS "edition!" FROM links
           WHERE api = $1 AND minute = ANY($2) ORDER BY minute"#,
        api,
        indexes.minutes() as _,
    );
    Ok(rows.fetch_all(tx).await?.into_iter().map(|row| (row.minute, row.edition)).collect())
}
