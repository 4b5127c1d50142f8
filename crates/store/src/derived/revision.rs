//! A number that rises whenever an API's derived rows change. Whatever is kept in memory is checked against it.

use sqlx::PgConnection;

use crate::error::Result;

/// No two states of any API, in any database, have the same.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Revision {
    /// Tells one API from every other.
    pub api_id: String,
    pub number: i64,
}

pub async fn current(db: &mut PgConnection, api: &str) -> Result<Revision> {
    let revision = sqlx::query_as!(
        Revision,
        r#"SELECT md5(salt::text) AS "api_id!", revision AS number FROM apis WHERE name = $1"#,
        api
    );
    Ok(revision.fetch_one(db).await?)
}

pub async fn raise(tx: &mut PgConnection, api: &str) -> Result<Revision> {
    let revision = sqlx::query_as!(
        Revision,
        r#"UPDATE apis SET revision = revision + 1 WHERE name = $1 RETURNING md5(salt::text) AS "api_id!", revision AS number"#,
        api
    );
    Ok(revision.fetch_one(tx).await?)
}
