//! A running server, and clients that call it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde_json::Value;

use super::{Installation, eventually};

pub struct Server {
    child: Child,
    pub url: String,
    /// The sign-in link that it printed.
    pub link: String,
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
    /// A header, and its value.
    credential: Option<(&'static str, String)>,
}

impl Server {
    pub fn start(installation: &Installation) -> Self {
        Self::spawn(installation.command().arg("serve"))
    }

    pub fn spawn(command: &mut Command) -> Self {
        Self::listening(command, "127.0.0.1:0")
    }

    /// For a server that prints a public address, and so would not tell which port it chose.
    pub fn behind_a_proxy(command: &mut Command) -> Self {
        let address = free_address();
        let mut server = Self::listening(command, &address);
        server.url = format!("http://{address}");
        server
    }

    fn listening(command: &mut Command, address: &str) -> Self {
        let mut child = command.args(["--listen", address]).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let mut last_word = || lines.next().expect("the server stopped").rsplit(' ').next().unwrap().to_owned();
        let (url, link) = (last_word(), last_word());
        Self { child, url, link }
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id().cast_signed()), signal).unwrap();
    }

    pub fn anonymous(&self) -> Client {
        // A test that blocks its runtime would not see the server close an idle connection.
        let http = reqwest::Client::builder()
            .pool_idle_timeout(std::time::Duration::from_secs(10))
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .unwrap();
        Client { http, url: self.url.clone(), credential: None }
    }

    pub fn client(&self, token: &str) -> Client {
        Client { credential: Some(("authorization", format!("Bearer {token}"))), ..self.anonymous() }
    }

    /// A browser that holds `cookie`, which is `name=value`.
    pub fn browser(&self, cookie: &str) -> Client {
        Client { credential: Some(("cookie", cookie.into())), ..self.anonymous() }
    }

    /// Opens a link here, whichever server made it, and gives the cookie that comes of it.
    pub async fn open(&self, link: &str) -> Option<String> {
        cookie_of(&self.press_continue(link).await)
    }

    /// Posts a link, as the button on its page does.
    pub async fn press_continue(&self, link: &str) -> Response {
        self.anonymous().submit(&path_of(link), &[]).await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.signal(Signal::SIGTERM);
        self.child.wait().unwrap();
    }
}

impl Client {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        match &self.credential {
            Some((header, value)) => request.header(*header, value),
            None => request,
        }
    }

    pub async fn get(&self, path: &str) -> Response {
        self.request(Method::GET, path).send().await.unwrap()
    }

    pub async fn status(&self, path: &str) -> StatusCode {
        self.get(path).await.status()
    }

    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        self.request(Method::POST, path).form(fields).send().await.unwrap()
    }

    pub async fn text(&self, path: &str) -> String {
        let response = self.get(path).await;
        let (status, bytes) = (response.status(), response.bytes().await.unwrap());
        let text = String::from_utf8(bytes.into()).unwrap();
        assert_eq!(status, StatusCode::OK, "{path}: {text}");
        text
    }

    pub async fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(path).await).unwrap()
    }

    pub async fn post(&self, path: &str, body: impl Into<reqwest::Body>) -> (StatusCode, Value) {
        let response = self.request(Method::POST, path).body(body).send().await.unwrap();
        (response.status(), response.json().await.unwrap())
    }

    pub async fn ingest(&self, api: &str, body: impl Into<reqwest::Body>) -> Value {
        let (status, receipt) = self.post(&format!("/ingest/{api}"), body).await;
        assert_eq!(status, StatusCode::OK, "{receipt}");
        receipt
    }

    /// The API's status, once no minute is pending.
    pub async fn settled(&self, api: &str) -> Value {
        let path = format!("/api/v1/{api}/status");
        eventually("the analysis", async || {
            Some(self.json(&path).await).filter(|status| status["pending_minutes"] == 0)
        })
        .await
    }

    /// Every page of a list. `path` must have a query.
    pub async fn all(&self, path: &str) -> Vec<Value> {
        let (mut items, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.json(&format!("{path}&cursor={cursor}")).await;
            items.extend(page["items"].as_array().unwrap().iter().cloned());
            let Some(next) = page["next"].as_str() else { return items };
            cursor = next.into();
        }
    }
}

/// A link without its scheme and host.
pub fn path_of(link: &str) -> String {
    format!("/{}", link.splitn(4, '/').last().unwrap().trim())
}

pub fn cookie_of(response: &Response) -> Option<String> {
    Some(response.headers().get("set-cookie")?.to_str().unwrap().split(';').next()?.into())
}

/// A loopback address that nothing listens on.
pub fn free_address() -> String {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}
