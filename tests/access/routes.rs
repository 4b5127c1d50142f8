//! Walks every route that the router has, as everyone, against `routes.txt`.

use std::assert_matches;
use std::collections::BTreeSet;

use itertools::Itertools;
use regex::Regex;
use reqwest::{Method, Response, StatusCode};

use super::neighbours::Neighbours;
use crate::harness::{Client, Installation, cookie_of, headroom};

const METHODS: [Method; 5] = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];

struct Row {
    method: Method,
    route: &'static str,
    allowed: Vec<&'static str>,
    example: String,
}

#[derive(Debug, PartialEq, Eq)]
enum Outcome {
    Admitted,
    Unauthenticated,
    Forbidden,
    Hidden,
}

fn table() -> Vec<Row> {
    let lines = include_str!("routes.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    Vec::from_iter(lines.map(|line| {
        let (rule, example) = line.split_once(" > ").unwrap_or((line, ""));
        let mut words = rule.split_whitespace();
        let (method, route) = words.next_tuple().unwrap();
        let example = if example.starts_with('/') { example.into() } else { format!("{route}{example}") };
        Row { method: method.parse().unwrap(), route, allowed: words.collect(), example }
    }))
}

impl Row {
    fn expects(&self, caller: &str) -> Outcome {
        let allows = |name| self.allowed.contains(&name);
        match caller {
            "anonymous" | "unknown" => Outcome::Unauthenticated,
            "tenant" | "neighbour" if allows("tenants") => Outcome::Admitted,
            "neighbour" if allows("tenant") => Outcome::Hidden,
            "support" | "ops" | "admin" if allows("staff") => Outcome::Admitted,
            "admin" if allows("unconfined") => Outcome::Admitted,
            "admin of another API" if allows("unconfined") => Outcome::Forbidden,
            "admin of another API" => match self.expects("admin") {
                Outcome::Admitted if self.route.contains("{api}") => Outcome::Hidden,

                same => same,
            },
            _ if allows(caller) => Outcome::Admitted,
            _ => Outcome::Forbidden,
        }
    }
}

impl Outcome {
    /// What is posted is empty, so a 400 shows that it got as far as being read.
    fn of(method: &Method, response: &Response) -> Self {
        let location = response.headers().get("location").map_or("", |location| location.to_str().unwrap());
        let asks_to_sign_in = location.starts_with("/sign-in") && !location.contains("failed=");
        match response.status().as_u16() {
            303 if asks_to_sign_in && cookie_of(response).is_none() => Self::Unauthenticated,
            401 => Self::Unauthenticated,
            403 => Self::Forbidden,
            404 => Self::Hidden,
            200..400 => Self::Admitted,
            400 | 415 if method != Method::GET => Self::Admitted,
            status => panic!("{method} {} answered {status}", response.url()),
        }
    }
}

/// axum tells a router's routes only through `Debug`.
#[tokio::test]
async fn the_table_lists_every_route_and_server_function() {
    let installation = Installation::with(&["verify"]);
    let store =
        headroom_store::database::Server::at(&installation.database_url("headroom")).unwrap().open().await.unwrap();
    let settings = headroom::http::Settings::from_env(([127, 0, 0, 1], 3000).into()).unwrap();
    let router = format!("{:?}", headroom::http::router(store, settings, Default::default()));
    let (handlers, paths) = router.split("fallback_router").next().unwrap().split_once("paths:").unwrap();

    let [path, method] =
        [r#"(RouteId\(\d+\)): "([^"]+)""#, r"(\w+): (?:Route|BoxedHandler)"].map(|text| Regex::new(text).unwrap());
    let mut routed = BTreeSet::new();
    for (_, [id, path]) in path.captures_iter(paths).map(|found| found.extract()) {
        let methods = handlers.split_once(id).unwrap().1.split_once("fallback").unwrap().0;
        let methods = method.captures_iter(methods).map(|found| found[1].to_uppercase()).filter(|name| name != "HEAD");
        let before = routed.len();
        routed.extend(methods.map(|method| format!("{method} {path}")));
        assert!(routed.len() > before, "{path} has no method");
    }
    routed.extend(leptos::server_fn::axum::server_fn_paths().map(|(path, method)| format!("{method} {path}")));

    let listed = BTreeSet::from_iter(table().iter().map(|row| format!("{} {}", row.method, row.route)));
    assert_eq!(routed.symmetric_difference(&listed).collect_vec(), Vec::<&String>::new());
}

#[tokio::test]
async fn each_caller_reaches_only_what_the_table_allows() {
    let Neighbours { installation, server, .. } = &Neighbours::start();
    let other = headroom(&["policy", "show", "verify"], "").success().replace("api = \"verify\"", "api = \"other\"");
    installation.run(&["policy", "apply", &installation.write("other.toml", other)], "").success();
    let as_role = |grant: &[&str]| server.client(&installation.token(grant));
    let as_tenant = |tenant| as_role(&["tenant", "--api", "verify", "--tenant", tenant]);
    let (admin, tenant) = (as_role(&["admin"]), as_tenant("victim"));
    let callers = [
        ("anonymous", server.anonymous()),
        ("unknown", server.client("hr_wrong")),
        ("ingest", as_role(&["ingest", "--api", "verify"])),
        ("portal", as_role(&["portal", "--api", "verify"])),
        ("metrics", as_role(&["metrics"])),
        ("tenant", tenant.clone()),
        ("neighbour", as_tenant("nosy")),
        ("support", as_role(&["support"])),
        ("ops", as_role(&["ops"])),
        ("admin", admin.clone()),
        ("admin of another API", as_role(&["admin", "--api", "other"])),
    ];
    let first_ref = async |client: &Client| {
        client.json("/api/v1/verify/hits?tenant=victim").await["items"][0]["ref"].as_str().unwrap().to_owned()
    };
    let values = [
        ("{api}", "verify".into()),
        ("{tenant}", "victim".into()),
        ("{journey}", "vf_victim".into()),
        ("{episode}", "limit=ip&subject=100.64.0.1&at=2027-01-01T12:04:20Z".into()),
        ("{what_if}", admin.post("/api/v1/verify/what-ifs", "").await.1["id"].to_string()),
        ("{ref}", first_ref(&admin).await),
        ("{own_ref}", first_ref(&tenant).await),
    ];

    let table = table();
    for (row, (caller, client)) in table.iter().cartesian_product(&callers) {
        let mut path = values.iter().fold(row.example.clone(), |path, (name, value)| path.replace(name, value));
        if path.contains("links/{id}") {
            let link = admin.post("/api/v1/verify/tenants/victim/links", "").await.1;
            path = path.replace("{id}", &link["id"].to_string());
        }
        if path.contains("launches/{id}") {
            let launch = r#"{"name": "Sale", "starts_at": "2099-01-01T00:00:00Z", "launch": {"tenant": "victim", "minutes": 1, "users_per_minute": 1}}"#;
            path = path.replace("{id}", &admin.post("/api/v1/verify/launches", launch).await.1["id"].to_string());
        }
        let response = client.request(row.method.clone(), &path).send().await.unwrap();
        let (outcome, what) = (Outcome::of(&row.method, &response), format!("{caller}: {} {path}", row.method));
        if row.allowed == ["anyone"] {
            assert_matches!(outcome, Outcome::Admitted | Outcome::Hidden, "{what}");
        } else {
            assert_eq!(outcome, row.expects(caller), "{what}");
        }
    }

    for (route, method) in table.iter().map(|row| row.route).unique().cartesian_product(METHODS) {
        if !table.iter().any(|row| row.route == route && row.method == method) {
            let response = admin.request(method.clone(), &route.replace(['{', '}'], "")).send().await.unwrap();
            assert_eq!(response.status(), StatusCode::METHOD_NOT_ALLOWED, "{method} {route}");
        }
    }
}
