//! Makes one request of the reports that several sources gave of it.

use bumpalo::Bump;
use foldhash::HashMap;
use headroom_model::origin::{Identity, SourceId};
use headroom_model::request::Request;
use headroom_model::time::{Micros, Minute, Period, SECOND};
use itertools::Itertools;

/// The furthest apart that two sources' times for one request may be.
pub const PAIRING_GAP: Micros = 5 * SECOND;

/// One request, and the sources that have reported it so far.
struct Sighting<'a> {
    request: Request<'a>,
    sources: Vec<SourceId>,
}

/// The requests of `minute`, in no order. `reports` must reach [`PAIRING_GAP`] into its neighbours.
///
/// The seconds around each edge are paired first and on their own. Both minutes then reach the same
/// result there, so a request that straddles the edge is kept by exactly one of them.
pub(crate) fn paired<'a>(
    minute: Minute,
    reports: impl Iterator<Item = Request<'a>>,
    arena: &'a Bump,
) -> Vec<Request<'a>> {
    let period = minute.period();
    let edges = [period.from, period.to].map(|edge| Period::starting(edge, 0).widened(PAIRING_GAP));
    let (mut requests, mut at_edges, mut inside) = (Vec::new(), [Vec::new(), Vec::new()], Vec::new());
    for request in reports {
        let sighting = || Sighting { request, sources: vec![request.origin.source] };
        match (request.has_id, edges.iter().position(|edge| edge.contains(request.ts))) {
            (true, Some(edge)) => at_edges[edge].push(sighting()),
            _ if !period.contains(request.ts) => {}
            (true, None) => inside.push(sighting()),
            (false, _) => requests.push(request),
        }
    }
    inside.extend(
        at_edges.into_iter().flat_map(|edge| pair(edge, arena)).filter(|each| period.contains(each.request.ts)),
    );
    requests.extend(pair(inside, arena).into_iter().map(|each| each.request));
    requests
}

/// An id may be on several requests, so each sighting joins the earliest that its source has not.
fn pair<'a>(mut sightings: Vec<Sighting<'a>>, arena: &'a Bump) -> Vec<Sighting<'a>> {
    sightings.sort_by(|a, b| a.request.order(&b.request));
    let alike = sightings.into_iter().into_group_map_by(|each| likeness(&each.request));
    let join = |alike: Vec<_>| {
        let (mut joined, mut next_open) = (Vec::<Sighting>::new(), HashMap::<SourceId, usize>::default());
        for Sighting { request, sources } in alike {
            let next = next_open.entry(sources[0]).or_default();
            let is_open = |earlier: &Sighting| {
                request.ts - earlier.request.ts <= PAIRING_GAP
                    && !sources.iter().any(|own| earlier.sources.contains(own))
            };
            *next += joined[*next..].iter().take_while(|earlier| !is_open(earlier)).count();
            match joined.get_mut(*next) {
                Some(earlier) => {
                    earlier.request = merged(earlier.request, request, arena);
                    earlier.sources.extend(sources);
                }
                None => joined.push(Sighting { request, sources }),
            }
        }
        joined
    };
    alike.into_values().flat_map(join).collect()
}

/// A refusal and its retry can share an id, and one source may have seen only one of them.
pub(crate) fn likeness<'a>(request: &Request<'a>) -> (&'a str, &'a str, bool) {
    let id = request.id().unwrap_or_default();
    // A ray id is logged with or without its data centre.
    let ray = id.split_once('-').filter(|(ray, colo)| (ray.len(), colo.len()) == (16, 3));
    (
        ray.map_or(id, |(ray, _)| ray),
        request.route_name().unwrap_or_else(|| request.event().path),
        request.is_rate_limited(),
    )
}

/// The report with the finer clock, or else the one from behind authentication, fills its gaps from the other.
fn merged<'a>(earlier: Request<'a>, later: Request<'a>, arena: &'a Bump) -> Request<'a> {
    let rank = |report: &Request| (report.ts.floor(SECOND) != report.ts, report.origin.identity);
    let (main, other) = if rank(&later) > rank(&earlier) { (later, earlier) } else { (earlier, later) };
    let mut event = main.event();
    event.fill_in(&other.event());
    event.origin.coverage = main.origin.coverage.min(other.origin.coverage);

    // A claim must not pass for proof of authentication, nor replace it.
    let proof = [main, other].into_iter().find(|report| report.origin.identity == Identity::Authenticated);
    if let Some(proof) = proof {
        (event.tenant, event.key) = (proof.tenant.or(event.tenant), proof.key.or(event.key));
        let is_only_claimed = proof.tenant.or(proof.key).is_none() && event.tenant.or(event.key).is_some();
        event.origin.identity = if is_only_claimed { Identity::Claimed } else { Identity::Authenticated };
    }
    Request::new(arena.alloc(event), 0, |_| (main.route, main.journey.or(other.journey)))
}
