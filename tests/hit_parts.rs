//! Hits are stored in parts. SQL, lists and searches must all see the same hits in them.

use headroom_model::findings::{Hit, HitPart};
use itertools::Itertools;
use serde_json::Value;
use sqlx::{Connection, PgConnection};

use crate::harness::{Installation, Server, at, ndjson, simulated};

/// Both presets, with some minutes of their traffic.
fn installation() -> Installation {
    let installation = Installation::with(&["verify", "messaging"]);
    for preset in ["verify", "messaging"] {
        installation.import(preset, ndjson(&simulated(preset, at("12:00:00"), 20, 3)));
    }
    installation
}

#[tokio::test]
async fn the_view_has_every_field_of_every_hit() {
    let installation = installation();
    let mut db = PgConnection::connect(&installation.database_url("headroom")).await.unwrap();
    let parts: Vec<HitPart> = sqlx::query_scalar("SELECT hit_parts FROM hit_parts").fetch_all(&mut db).await.unwrap();
    let in_view: Vec<Hit> = sqlx::query_scalar("SELECT hits FROM hits").fetch_all(&mut db).await.unwrap();

    let in_parts = parts.iter().flat_map(|part| part.hits().unwrap()).collect_vec();
    assert!(in_parts.len() > 4 * parts.len() && in_parts.iter().any(|hit| hit.original_ts.is_some()));
    assert_eq!(in_view.into_iter().counts(), in_parts.into_iter().counts());
}

#[tokio::test]
async fn small_pages_of_any_filter_add_up_to_what_sql_finds() {
    let installation = installation();
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    for api in ["verify", "messaging"] {
        let commonest = async |column: &str| {
            let query = format!("SELECT mode() WITHIN GROUP (ORDER BY {column})::text FROM hits WHERE api = '{api}'");
            installation.sql(&query).await.remove(0)
        };
        let (tenant, limit) = (commonest("claimed_tenant").await, commonest("limit_name").await);
        let mut filters = vec![
            (format!("tenant={tenant}"), format!("coalesce(tenant, affected_tenant, claimed_tenant) = '{tenant}'")),
            (format!("limit={limit}"), format!("limit_name = '{limit}'")),
        ];
        for bits in [32, 27, 24, 19, 8, 2] {
            let network = commonest(&format!("network(set_masklen(ip, {bits}))")).await;
            filters.push((format!("ip={network}"), format!("ip <<= '{network}'")));
        }
        for (filter, condition) in filters {
            let expected =
                format!("SELECT id FROM hits WHERE api = '{api}' AND {condition} ORDER BY ts DESC, fingerprint DESC");
            let expected = installation.sql(&expected).await;
            let listed = admin.all(&format!("/api/v1/{api}/hits?page_size=97&{filter}")).await;
            assert!(!expected.is_empty(), "{filter}");
            assert_eq!(
                Vec::from_iter(listed.iter().map(|hit| &hit["id"]).filter_map(Value::as_str)),
                expected,
                "{filter}"
            );
        }
    }
}
