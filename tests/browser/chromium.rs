//! Drives one tab as a person would.

use std::sync::{Arc, Mutex};

use chromiumoxide::cdp::browser_protocol::browser::{PermissionDescriptor, PermissionSetting, SetPermissionParams};
use chromiumoxide::cdp::browser_protocol::dom::SetFileInputFilesParams;
use chromiumoxide::cdp::browser_protocol::emulation::{
    MediaFeature, SetDeviceMetricsOverrideParams, SetEmulatedMediaParams, SetFocusEmulationEnabledParams,
    SetScriptExecutionDisabledParams, SetTimezoneOverrideParams, SetUserAgentOverrideParams,
};
use chromiumoxide::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams,
    MouseButton,
};
use chromiumoxide::cdp::browser_protocol::log::{EventEntryAdded, LogEntryLevel};
use chromiumoxide::cdp::js_protocol::runtime::{EventConsoleApiCalled, EventExceptionThrown};
use chromiumoxide::{Browser, BrowserConfig, Page};
use futures::{StreamExt, stream};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::harness::{eventually, project_file};

pub struct Tab {
    browser: Browser,
    page: Page,
    complaints: Arc<Mutex<Vec<String>>>,
    _profile: tempfile::TempDir,
}

impl Tab {
    /// Finds Chromium on the `PATH`, or where `CHROME` says.
    pub async fn open(url: &str) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let config = BrowserConfig::builder()
            .new_headless_mode()
            .user_data_dir(profile.path())
            .args(["disable-component-update", "disable-quic"])
            // Otherwise a page that has loaded, but has not been drawn yet, drops the mouse's events.
            .arg("allow-pre-commit-input")
            // Under the driver, a frame in a process of its own does not always run its script.
            .arg("disable-site-isolation-trials");
        // Chromium will not start as root with its sandbox on.
        let config = if nix::unistd::Uid::effective().is_root() { config.no_sandbox() } else { config };
        let config = config
            .launch_timeout(std::time::Duration::from_secs(120))
            .request_timeout(std::time::Duration::from_secs(120));
        let (browser, handler) = Browser::launch(config.build().unwrap()).await.unwrap();
        tokio::spawn(handler.for_each(async |_| ()));
        for permission in ["clipboard-read", "clipboard-write"] {
            browser
                .execute(SetPermissionParams::new(PermissionDescriptor::new(permission), PermissionSetting::Granted))
                .await
                .unwrap();
        }
        let page = browser.new_page("about:blank").await.unwrap();
        page.execute(SetFocusEmulationEnabledParams::new(true)).await.unwrap();
        let tab = Self { complaints: listen_for_complaints(&page).await, browser, page, _profile: profile };
        tab.set_screen(1440, "light").await;
        tab.go(url).await;
        tab
    }

    pub async fn close(mut self) {
        self.browser.close().await.unwrap();
        self.browser.wait().await.unwrap();
        assert_eq!(*self.complaints.lock().unwrap(), Vec::<String>::new());
    }

    pub async fn set_screen(&self, width: i64, scheme: &str) {
        self.page.execute(SetDeviceMetricsOverrideParams::new(width, 900, 1.0, false)).await.unwrap();
        let media = SetEmulatedMediaParams::builder().feature(MediaFeature::new("prefers-color-scheme", scheme));
        self.page.execute(media.build()).await.unwrap();
    }

    pub async fn set_locale(&self, language: &str, zone: &str) {
        let mut agent = SetUserAgentOverrideParams::new("Chromium");
        agent.accept_language = Some(language.into());
        self.page.execute(agent).await.unwrap();
        self.page.execute(SetTimezoneOverrideParams::new(zone)).await.unwrap();
    }

    /// What the console has said so far, which then no longer fails the test.
    pub fn take_complaints(&self) -> Vec<String> {
        std::mem::take(&mut self.complaints.lock().unwrap())
    }

    pub async fn choose_file(&self, selector: &str, path: &str) {
        let input = self.page.find_element(selector).await.unwrap().backend_node_id;
        let files =
            SetFileInputFilesParams { backend_node_id: Some(input), ..SetFileInputFilesParams::new(vec![path.into()]) };
        self.page.execute(files).await.unwrap();
    }

    /// Holds the page to what every page promises, on a phone and on a wide screen, light and dark.
    pub async fn check_page(&self) {
        let (url, text) = (self.url().await, self.text().await);
        assert!(!text.contains("Unknown localization") && !text.contains("{$"), "{url}: {text}");
        assert_eq!(
            self.run::<usize>("document.querySelectorAll('img, b').length").await,
            0,
            "{url} has a user's markup"
        );
        for (width, scheme) in [(390, "light"), (390, "dark"), (1440, "dark"), (1440, "light")] {
            self.set_screen(width, scheme).await;
            assert_eq!(self.accessibility_violations().await, Vec::<String>::new(), "{url} at {width} px, {scheme}");
            assert!(
                self.run::<bool>("document.documentElement.scrollWidth <= innerWidth").await,
                "{url} overflows {width} px"
            );
        }
    }

    pub async fn disable_script(&self) {
        self.page.execute(SetScriptExecutionDisabledParams::new(true)).await.unwrap();
    }

    /// Goes on past the page of a single-use link, which has either a button to press or a script that does so.
    pub async fn go(&self, url: &str) {
        self.page.goto(url).await.unwrap();
        if url.contains("secret=") {
            let has_settled = "document.readyState == 'complete' && !document.querySelector('.notice script')";
            let has_button = format!("{has_settled} ? location.href.includes('secret=') : null");
            if eventually("the link's page to settle", async || self.try_run(&has_button).await).await {
                self.follow("main form button").await;
            }
        }
    }

    /// Gives nothing if the page is between two documents, or the value is not a `T`.
    async fn try_run<T: DeserializeOwned>(&self, expression: &str) -> Option<T> {
        self.page.evaluate_expression(expression).await.ok()?.into_value().ok()
    }

    pub async fn run<T: DeserializeOwned>(&self, expression: &str) -> T {
        self.page.evaluate_expression(expression).await.unwrap().into_value().unwrap()
    }

    /// Waits until the expression is true, across any navigation.
    pub async fn until(&self, expression: &str) {
        let is_true = async || self.try_run::<bool>(expression).await.filter(|&is_true| is_true);
        eventually(expression, is_true).await;
    }

    pub async fn sees(&self, text: &str) {
        self.until(&format!("document.readyState == 'complete' && document.body.innerText.includes({})", json!(text)))
            .await;
    }

    pub async fn text(&self) -> String {
        self.run("document.body.innerText").await
    }

    pub async fn url(&self) -> String {
        self.run("location.href").await
    }

    /// Presses the mouse on the first match of one selector, and lets go on that of another.
    pub async fn drag(&self, from: &str, to: &str) {
        use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
        self.hover(from).await;
        for (selector, action) in [(from, MousePressed), (to, MouseMoved), (to, MouseReleased)] {
            self.mouse(selector, action).await;
        }
    }

    /// Waits until the page has felt it, since a click that came before that would be lost.
    pub async fn hover(&self, selector: &str) {
        let is_felt = async || {
            let (x, y) = self.mouse(selector, DispatchMouseEventType::MouseMoved).await;
            let is_under = format!("document.elementFromPoint({x}, {y})?.matches(':hover') ?? false");
            self.run::<bool>(&is_under).await.then_some(())
        };
        eventually(&format!("the mouse to be over {selector}"), is_felt).await;
    }

    /// The mouse does not move while it is down. If the page shifted meanwhile, that would drag a link and not click it.
    pub async fn click(&self, selector: &str) {
        self.hover(selector).await;
        self.mouse(selector, DispatchMouseEventType::MousePressed).await;
        self.mouse(selector, DispatchMouseEventType::MouseReleased).await;
    }

    /// Clicks, and waits for the page that it leads to.
    pub async fn follow(&self, selector: &str) {
        self.run::<bool>("window.isOld = true").await;
        self.click(selector).await;
        self.until("!window.isOld && document.readyState == 'complete'").await;
    }

    pub async fn paste(&self, selector: &str, text: &str) {
        self.click(selector).await;
        self.page.execute(InsertTextParams::new(text)).await.unwrap();
    }

    pub async fn press(&self, key: &str) {
        let event = DispatchKeyEventParams::builder().r#type(DispatchKeyEventType::KeyDown).key(key).text(key);
        self.page.execute(event.build().unwrap()).await.unwrap();
    }

    /// The serious and critical violations that axe finds.
    async fn accessibility_violations(&self) -> Vec<String> {
        let axe = std::fs::read_to_string(project_file("node_modules/axe-core/axe.min.js"))
            .expect("`scripts/test` installs axe");
        self.run::<bool>(&format!("if (!window.axe) {{ {axe} }}; true")).await;
        self.run(
            "axe.run().then(found => found.violations
                .filter(rule => ['serious', 'critical'].includes(rule.impact))
                .map(rule => `${rule.id}: ${rule.nodes[0].html} ${rule.nodes[0].failureSummary}`))",
        )
        .await
    }

    /// Gives where it acted.
    async fn mouse(&self, selector: &str, action: DispatchMouseEventType) -> (f64, f64) {
        let element = format!("document.querySelector({})", json!(selector));
        self.until(&format!("{element}?.checkVisibility() ?? false")).await;
        let centre = format!(
            "{{ {element}.scrollIntoView({{block: 'nearest'}}); const box = {element}.getClientRects()[0]; [box.x + box.width / 2, box.y + box.height / 2] }}"
        );
        let (x, y): (f64, f64) = self.run(&centre).await;
        let event = DispatchMouseEventParams {
            button: Some(MouseButton::Left),
            click_count: Some(1),
            ..DispatchMouseEventParams::new(action, x, y)
        };
        self.page.execute(event).await.unwrap();
        (x, y)
    }
}

async fn listen_for_complaints(page: &Page) -> Arc<Mutex<Vec<String>>> {
    let logged = page.event_listener::<EventEntryAdded>().await.unwrap();
    let logged = logged.filter_map(async |event| {
        matches!(event.entry.level, LogEntryLevel::Warning | LogEntryLevel::Error).then(|| format!("{:?}", event.entry))
    });
    let printed =
        page.event_listener::<EventConsoleApiCalled>().await.unwrap().map(|event| format!("{:?}", event.args));
    let thrown = page
        .event_listener::<EventExceptionThrown>()
        .await
        .unwrap()
        .map(|event| format!("{:?}", event.exception_details));
    let complaints = Arc::new(Mutex::new(Vec::new()));
    let heard = complaints.clone();
    tokio::spawn(stream::select_all([logged.boxed(), printed.boxed(), thrown.boxed()]).for_each(move |complaint| {
        heard.lock().unwrap().push(complaint);
        async {}
    }));
    complaints
}
