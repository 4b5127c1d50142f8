//! Two tenants behind one address: nothing sent to one holds anything of the other's.

use std::collections::{BTreeMap, VecDeque};

use headroom_simulate::call::Call;
use itertools::Itertools;
use regex::Regex;
use reqwest::StatusCode;
use serde_json::{Value, json};

use crate::harness::{Client, Installation, Log, Server, at, phone};

const TENANTS: [&str; 2] = ["nosy", "victim"];
const SHARED_ADDRESS: &str = "100.64.0.1";
const PERIOD: &str = "from=2027-01-01T12:00:00Z&to=2027-01-01T13:00:00Z";

/// Every name, key, journey and idempotency key of a tenant has the tenant's id in it.
pub struct Neighbours {
    pub server: Server,
    pub installation: Installation,
    /// The ids of the requests that each tenant or its users made.
    request_ids: BTreeMap<&'static str, Vec<String>>,
}

impl Neighbours {
    pub fn start() -> Self {
        let (installation, mut request_ids) =
            (Installation::with(&["verify", "messaging"]), BTreeMap::<_, Vec<_>>::new());
        for (api, calls) in [("verify", verify_calls()), ("messaging", messaging_calls())] {
            let mut log = Log::of(api);
            for (position, (tenant, call)) in calls.iter().enumerate() {
                log.send(at("12:04:00") + position as i64 * 10_000, call);
                let id = format!("fa{:02x}{position:012x}", api.len());
                log.events[position]["id"] = json!(format!("{id}-GRU"));
                request_ids.entry(*tenant).or_default().push(id);
            }
            installation.import(api, log.text());
            installation.run(&["names", "--api", api, "-"], "nosy,Nosy Corp\nvictim,Victim Corp").success();
        }
        Self { server: Server::start(&installation), installation, request_ids }
    }

    #[track_caller]
    fn assert_nothing_of(&self, other: &str, path: &str, text: &str) {
        let text = text.to_lowercase();
        let secrets = self.request_ids[other].iter().map(String::as_str).chain([other]);
        assert_eq!(secrets.filter(|secret| text.contains(secret)).collect_vec(), [""; 0], "{path}: {text}");
    }

    async fn enter(&self, api: &str, tenant: &str) -> Client {
        let link = self.installation.run(&["link", "--role", "tenant", "--api", api, "--tenant", tenant], "");
        self.server.browser(&self.server.open(&link.success()).await.unwrap())
    }
}

/// Their users fill one address. Then each asks for the other's journey: from that address, and from servers of its
/// own until its own limit refuses it.
fn verify_calls() -> Vec<(&'static str, Call)> {
    let (address, journey) = (phone(SHARED_ADDRESS), |tenant| format!("vf_{tenant}"));
    let with_key = |ip: &str, tenant: &str| phone(ip).of(tenant).with_key(&format!("key-of-{tenant}"));
    let mut calls = Vec::from(TENANTS.map(|tenant| {
        (
            tenant,
            Call { journey: Some(journey(tenant)), ..with_key(SHARED_ADDRESS, tenant).call("POST", "/v1/verify/init") },
        )
    }));
    let upload = |tenant| (tenant, address.call("PUT", format!("/v1/verify/upload/{}/selfie", journey(tenant))));
    calls.extend(TENANTS.into_iter().cycle().take(102).map(upload));
    for (own, other, range) in [("nosy", "victim", "198.51.100"), ("victim", "nosy", "192.0.2")] {
        let probe = |ip: &str| {
            let call = with_key(ip, own).call("GET", format!("/v1/verify/{}", journey(other)));
            (own, call.failing(404, "verification_not_found"))
        };
        calls.push(probe(SHARED_ADDRESS));
        calls.extend((0..601).map(|n| probe(&format!("{range}.{}", n % 10))));
    }
    calls
}

/// Both use one idempotency key as well as their own, and each overruns its key's limit.
fn messaging_calls() -> Vec<(&'static str, Call)> {
    let of = |tenant: &'static str| {
        let create = phone(SHARED_ADDRESS).of(tenant).with_key(&format!("key-of-{tenant}")).call("POST", "/v1/tickets");
        let keys = ["common".into(), format!("order-of-{tenant}")];
        let conflicts =
            keys.into_iter().cartesian_product(["1", "2"]).map(|(key, body)| create.clone().idempotent(&key, body));
        let conflicts = conflicts.collect_vec();
        conflicts.into_iter().chain(vec![create; 300]).map(move |call| (tenant, call))
    };
    TENANTS.into_iter().flat_map(of).collect()
}

/// The headers and the body.
async fn everything(response: reqwest::Response) -> String {
    format!("{:?}{}", response.headers().clone(), response.text().await.unwrap())
}

#[tokio::test]
async fn no_page_or_export_of_the_portal_shows_a_neighbour() {
    let neighbours = Neighbours::start();
    let href = Regex::new(r#"href="(/portal/[^"]+)""#).unwrap();
    for (api, [own, other]) in ["verify", "messaging"].into_iter().cartesian_product([TENANTS, ["victim", "nosy"]]) {
        let browser = neighbours.enter(api, own).await;
        let mut queue = VecDeque::from([format!("/portal/{api}?{PERIOD}"), format!("/portal/{api}/revision")]);
        let mut seen = BTreeMap::new();
        while let Some(path) = queue.pop_front() {
            // Other periods hold none of the traffic, and most hits are alike.
            let hits_seen = seen.keys().filter(|path: &&String| path.contains("hit=")).count();
            let is_more_of_the_same =
                path.contains("last=") || (path.contains("hit=") && (path.contains("lang=") || hits_seen > 30));
            if !seen.contains_key(&path) && !is_more_of_the_same {
                let response = browser.get(&path).await;
                assert_eq!(response.status(), StatusCode::OK, "{path}");
                let text = everything(response).await;
                neighbours.assert_nothing_of(other, &path, &text);
                if !path.contains("lang=") {
                    queue.extend(href.captures_iter(&text).map(|found| found[1].replace("&amp;", "&")));
                }
                seen.insert(path, text);
            }
        }
        for part in ["/hit?", "/hits.csv", "/usage.csv", "/networks", "/limits"] {
            assert!(seen.keys().any(|path| path.contains(part)), "{own} on {api} reached no {part}");
        }
        let shown = seen.values().join("");
        assert!(shown.contains(" Corp") && neighbours.request_ids[own].iter().any(|id| shown.contains(id)));
    }
}

#[tokio::test]
async fn asking_for_a_neighbours_things_is_like_asking_for_nobodys() {
    let neighbours = Neighbours::start();
    let Neighbours { installation, server, .. } = &neighbours;
    let staff = server.client(&installation.token(&["support"]));
    let nonce = Regex::new(r#"(nonce|crossorigin)[-=]"?[\w-]+|"date": "[^"]+"|now_ms[^}]+|(\d+ \w+)+ ago"#).unwrap();
    for api in ["verify", "messaging"] {
        let token = installation.token(&["tenant", "--api", api, "--tenant", "nosy"]);
        let (nosy, victim) = (server.client(&token), neighbours.enter(api, "victim").await);
        let is_theirs = |hit: &&Value| {
            neighbours.request_ids["victim"].iter().any(|id| hit["id"].as_str().unwrap().starts_with(id))
        };
        let hits = staff.all(&format!("/api/v1/{api}/hits?tenant=victim")).await;
        let theirs = hits.iter().find(is_theirs).unwrap();
        let [id, reference] = ["id", "ref"].map(|field| theirs[field].as_str().unwrap());
        let as_they_see_it = victim.get(&format!("/portal/{api}/look-up?id={id}")).await;
        let their_ref = as_they_see_it.headers()["location"].to_str().unwrap().split("hit=").nth(1).unwrap();
        let their_ref = their_ref.split('&').next().unwrap();
        let no_ref = format!("{}{}", &reference[..reference.len() - 1], if reference.ends_with('0') { 1 } else { 0 });

        let pages = ["", "/hits", "/hit", "/look-up", "/networks", "/hits.csv", "/usage.csv"]
            .map(|page| format!("/portal/{api}{page}"));
        let lists = ["hits", "hits.csv", "tenants/nosy/outlook"].map(|list| format!("/api/v1/{api}/{list}"));
        let conditions = [
            ("tenant", "victim", "nobody"),
            ("claimed", "victim", "nobody"),
            ("subject", "victim", "nobody"),
            ("key", "key-of-victim", "key-of-nobody"),
            ("journey", "vf_victim", "vf_nobody"),
            ("idempotency_key", "order-of-victim", "order-of-nobody"),
            ("id", id, "ffffffffffffffff-GRU"),
            ("hit", reference, &no_ref),
            ("hit", their_ref, &no_ref),
        ];
        for (base, (name, theirs, nobodys)) in pages.iter().chain(&lists).cartesian_product(conditions) {
            let answer = async |value: &str| {
                let path = format!("{base}?{PERIOD}&{name}={value}");
                let response = nosy.get(&path).await;
                let (status, text) = (response.status(), everything(response).await);
                neighbours.assert_nothing_of("victim", &path, &text);
                (status, nonce.replace_all(&text, "").replace(value, ""))
            };
            assert_eq!(answer(theirs).await, answer(nobodys).await, "{base}?{name}={theirs}");
        }
        for list in ["usage", "usage.csv", "outlook", "fixes", "networks", "networks.csv"] {
            let path = format!("/api/v1/{api}/tenants/nosy/{list}?{PERIOD}");
            neighbours.assert_nothing_of("victim", &path, &nosy.text(&path).await);
        }
        let miss = everything(nosy.submit(&format!("/portal/{api}/look-up"), &[("q", id)]).await).await;
        neighbours.assert_nothing_of("victim", "look-up", &miss);
        assert!(miss.contains("before") && miss.contains("proves nothing"), "{miss}");
    }
}

#[tokio::test]
async fn a_tenant_sees_its_share_of_a_masked_address_and_none_of_its_neighbours_requests() {
    let Neighbours { installation, server, .. } = &Neighbours::start();
    let victim = server.client(&installation.token(&["tenant", "--api", "verify", "--tenant", "victim"]));
    let networks = victim.json(&format!("/api/v1/verify/tenants/victim/networks?{PERIOD}")).await["items"].clone();
    let fields = ["network", "is_own_server", "refused", "own_requests", "other_requests"];
    assert_eq!(json!(fields.map(|field| &networks[0][field])), json!(["100.64.0.0/24", false, 2, 53, 53]));

    // The probe that its own limit refused, and two uploads. The probes that `ip` refused are each one tenant's
    // request on the other's journey, so neither sees them.
    let hits = victim.all("/api/v1/verify/hits?page_size=3").await;
    assert_eq!(hits.iter().map(|hit| hit["limit"].as_str().unwrap()).collect_vec(), ["tenant-status", "ip", "ip"]);
    assert_eq!(
        victim.all(&format!("/api/v1/verify/hits?ip={SHARED_ADDRESS}")).await.len(),
        0,
        "a search must not unmask"
    );
}
