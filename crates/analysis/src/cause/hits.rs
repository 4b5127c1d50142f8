//! Makes a hit of each of a minute's 429s, and gives it the cause of the window that refused it.

use std::cell::LazyCell;

use foldhash::HashMap;
use headroom_model::cause::{Basis, Kind};
use headroom_model::findings::{Figures, Hit, JourneyOutcome};
use headroom_model::policy::{Algorithm, Limit, Policy};
use headroom_model::request::Request;
use headroom_model::subject::{Per, Subject};
use headroom_model::time::{MINUTE, SECOND, Time};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::around::Around;
use crate::cause::figures::Census;
use crate::summary::owners::KeyOwners;
use crate::verdict::{Candidate, Judged, Judgement, Verdict};

/// The minute's 429s with their cause, and the windows that refused them.
pub(crate) fn rate_limited(judgement: &Judgement) -> (Vec<Hit>, Vec<FullWindow>) {
    let Around { policy, minute, .. } = judgement.around;
    let census = Census::new(judgement);
    let key_owners = LazyCell::new(|| KeyOwners::of(judgement));
    let refused = judgement.during(minute.period()).iter().filter_map(|judged| {
        let verdict = judged.verdict.as_ref()?;
        let mut hit = Hit { cause: verdict.cause, ..hit_of(policy, judged, verdict) };
        if hit.key.is_some() && hit.claimed_tenant.is_none() {
            key_owners.name_tenant(&mut hit);
        }
        Some((judged.request, verdict.refuser(), hit))
    });
    let mut refused = Vec::from_iter(refused);
    refused.sort_by_cached_key(|(.., hit)| hit.rank());
    let (mut hits, mut windows) = (Vec::with_capacity(refused.len()), Vec::<(&Request, Candidate, Vec<usize>)>::new());
    let mut known = HashMap::default();
    for (request, refuser, hit) in refused {
        if let Some(refuser) = refuser {
            let limit = &policy.limits[refuser.limit];
            let occasion = (refuser.limit, limit.subject(request), occasion(limit, request, refuser));
            let position = *known.entry(occasion).or_insert_with(|| {
                windows.push((request, refuser, Vec::new()));
                windows.len() - 1
            });
            let (example, reading, positions) = &mut windows[position];
            // A window that slides is described as the last of its refusals found it.
            if reading.window != refuser.window {
                (*example, *reading) = (request, refuser);
            }
            positions.push(hits.len());
        }
        hits.push(hit);
    }
    let windows = Vec::from_iter(windows.into_iter().map(|(request, refuser, positions)| {
        let (limit, figures) = (&policy.limits[refuser.limit], census.figures(request, refuser));
        let subject = limit.subject(request);
        let cause = super::cause(limit, subject, &figures, judgement.is_complete);
        let factors = super::factors(policy, subject, &figures);
        for &position in &positions {
            (hits[position].cause, hits[position].factors) = (cause, Some(factors.clone()));
        }
        FullWindow { figures, hits: positions }
    }));
    (hits, windows)
}

fn hit_of(policy: &Policy, judged: &Judged, verdict: &Verdict) -> Hit {
    let request = judged.request;
    let candidates = verdict.candidates.iter().map(|candidate| &policy.limits[candidate.limit]);
    let refuser = verdict.refuser().map(|refuser| &policy.limits[refuser.limit]);
    let subject = refuser.map(|limit| limit.subject(request)).filter(|&subject| subject != Subject::Unknown);
    let scope = candidates.clone().map(|limit| limit.per).all_equal_value().ok().filter(|_| !verdict.lacks_evidence);
    let spent_tenants_budget = scope != Some(Per::Ip)
        && request.limits().iter().any(|&id| {
            let limit = &policy.limits[id];
            limit.per != Per::Ip && judged.gate(id, limit).was_reached()
        });
    Hit {
        // The API may report a limit that the policy has yet to learn of.
        limit: refuser.map(|limit| limit.name.as_str()).or_else(|| request.event().limit).map(String::from),
        scope,
        subject: subject.map(|subject| subject.to_string()),
        candidates: (verdict.basis == Basis::Ambiguous).then(|| candidates.map(|limit| limit.name.clone()).collect()),
        reset_at: verdict.candidates.iter().map(|candidate| candidate.reset_at).all_equal_value().ok().flatten(),
        tenant: request.tenant.filter(|_| spent_tenants_budget).map(String::from),
        journey_outcome: request.advances_journey().then_some(JourneyOutcome::Unknown),
        ..Hit::new(policy, request, Kind::RateLimited, verdict.basis)
    }
}

/// Refusals with one occasion share a cause. Where windows have no known edges, the clock's stand in.
fn occasion(limit: &Limit, request: &Request, refuser: Candidate) -> Time {
    match (limit.algorithm, refuser.reset_at) {
        (Algorithm::Fixed, _) => refuser.window.to,
        (Algorithm::FixedFromFirst, Some(reset)) => reset.floor(SECOND),
        _ => request.ts.floor(limit.window.min(MINUTE)),
    }
}

/// A window that refused requests, and what had spent it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FullWindow {
    pub figures: Figures,
    /// Positions among the minute's 429s, in order of their rank.
    pub hits: Vec<usize>,
}
