//! Counts what each source reported, and what its events lack.

use std::collections::BTreeMap;
use strum::{EnumCount, VariantArray};

use headroom_model::findings::{Feed, Lack};
use headroom_model::origin::SourceId;
use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::time::Grain;

use crate::verdict::Judgement;

#[derive(Default)]
struct Events {
    all: i64,
    lacking: [i64; Lack::COUNT],
}

pub(crate) fn measure(judgement: &Judgement) -> Vec<Feed> {
    let (around, policy) = (judgement.around, judgement.around.policy);
    let judged = judgement.during(around.minute.period()).iter();
    let open = judged.filter(|judged| judged.verdict.as_ref().is_some_and(|verdict| verdict.refuser().is_none()));
    let open = by_source(policy, open.map(|judged| judged.request));

    let mut feeds = Vec::new();
    for (source, events) in by_source(policy, around.reports.iter()) {
        let open = open.get(&source);
        let feed = |lack, events, open_verdicts: Option<i64>| Feed {
            api: policy.api.clone(),
            grain: Grain::Minute,
            start: around.minute.start(),
            source: source.0.into(),
            lack,
            events,
            open_verdicts: open_verdicts.unwrap_or(0),
        };
        feeds.push(feed(None, events.all, open.map(|open| open.all)));
        for (&lack, lacking) in Lack::VARIANTS.iter().zip(events.lacking) {
            // A finer clock also lands on a whole second now and then.
            if lacking > 0 && (lack != Lack::Milliseconds || lacking == events.all) {
                let open = open.filter(|_| lack.can_leave_a_verdict_open());
                feeds.push(feed(Some(lack), lacking, open.map(|open| open.lacking[lack as usize])));
            }
        }
    }
    feeds
}

fn by_source<'a>(policy: &Policy, requests: impl Iterator<Item = &'a Request<'a>>) -> BTreeMap<SourceId, Events> {
    let mut by_source = BTreeMap::<_, Events>::new();
    for request in requests {
        let counts = by_source.entry(request.origin.source).or_default();
        counts.all += request.weight();
        Lack::for_each_in(policy, request, |lack| counts.lacking[lack as usize] += request.weight());
    }
    by_source
}
