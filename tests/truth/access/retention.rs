//! A late post gives a day no second term. Only an import does.

use headroom_model::time::{DAY, HOUR, MINUTE, Time};
use headroom_store::now;

use super::Site;
use crate::alerts::submits;

fn noon(days_ago: i64) -> Time {
    now().floor(DAY) - days_ago * DAY + 12 * HOUR
}

impl Site {
    async fn post_and_count(&self, log: String) -> i64 {
        self.admin.ingest("verify", log).await;
        self.admin.settled("verify").await["events"].as_i64().unwrap()
    }

    fn keep_for(&self, days: &str) -> String {
        self.run(&["retention", "set", "--api", "verify", days]);
        self.run(&["retention", "apply"])
    }
}

#[tokio::test]
async fn a_late_event_neither_prolongs_its_day_nor_brings_it_back() {
    let site = Site::start();
    let (old, recent) = (submits("acme", noon(40), 20), submits("acme", noon(3), 5));
    assert_eq!(site.post_and_count(old.clone() + &recent).await, 25);
    // The repeat has its minute's blocks merged, which is no news either.
    assert_eq!(site.post_and_count(old + &submits("globex", noon(40) + MINUTE, 1)).await, 26);
    assert_eq!(site.keep_for("30"), "Days removed: 1.\n");

    let late = submits("acme", noon(40) + HOUR, 1) + &submits("acme", noon(3) + HOUR, 1);
    assert_eq!(site.post_and_count(late.clone()).await, 6);
    assert_eq!(site.run(&["export", "--api", "verify"]).lines().count(), 6);

    site.keep_for("60");
    assert_eq!(site.post_and_count(late).await, 7, "the day is within retention again");
}

#[tokio::test]
async fn an_old_log_that_is_imported_gets_a_whole_term() {
    let site = Site::start();
    site.post_and_count(submits("acme", noon(40), 20)).await;
    assert_eq!(site.keep_for("30"), "Days removed: 1.\n");
    site.installation.import("verify", submits("acme", noon(40), 20));
    assert_eq!(site.post_and_count(submits("globex", noon(40) + MINUTE, 1)).await, 21);
    assert_eq!(site.keep_for("30"), "Days removed: 0.\n");
}
