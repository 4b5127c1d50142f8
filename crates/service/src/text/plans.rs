//! Puts a launch and its plan into words.

use headroom_model::policy::Policy;
use headroom_model::route::Role;
use headroom_model::subject::Per;
use headroom_model::time::SECOND;
use headroom_simulate::planner::{
    Change, Flaw, Forecast, Launch, MAX_NEIGHBOUR_REQUESTS, MAX_REQUESTS, MAX_USERS, Mistake, Plan, Remedy, StartsFrom,
};
use itertools::{Itertools, chain};

use super::Locale;

impl Locale {
    pub fn plan_answer(self, Plan { launch, forecast, by_shared_ips, .. }: &Plan) -> String {
        let turning = by_shared_ips.iter().tuple_windows().filter(|(fewer, more)| !fewer.fits && more.fits).last();
        let range =
            turning.map(|(fewer, more)| say!(self, "plan-turns", fewer = fewer.shared_ips, more = more.shared_ips));
        chain!([self.forecast_answer(launch, forecast)], range.filter(|_| launch.shared_ips.is_none())).join(" ")
    }

    /// Whether it fits, and the assumptions that weigh the most.
    pub fn forecast_answer(self, launch: &Launch, forecast: &Forecast) -> String {
        let (failed, users) = (self.pct(forecast.failed_users_pct.mean), self.crowd(launch));
        let assuming = self.list(
            &Vec::from_iter(chain!(
                [self.arrivals(launch)],
                self.sharing(launch),
                self.polling(launch),
                self.overlapping(launch)
            )),
            "and",
        );
        match &forecast.binding_limit {
            Some(limit) if !forecast.fits => {
                say!(self, "plan-needs-deploy", failed = failed, users = users, limit = limit, assuming = assuming)
            }
            Some(_) => say!(self, "plan-fits", failed = failed, users = users, assuming = assuming),
            None => say!(self, "plan-fits-wholly", users = users, assuming = assuming),
        }
    }

    /// Such as "720 users".
    pub fn crowd(self, launch: &Launch) -> String {
        say!(self, if launch.is_job() { "crowd-items" } else { "crowd-users" }, count = launch.users().round() as i64)
    }

    /// A rate in users a minute, in the unit that suits the launch.
    pub fn pace(self, launch: &Launch, rate: f64) -> String {
        let (seconds, count) = if launch.is_job() { (1, (rate / 6.0 + 1e-9).floor() / 10.0) } else { (60, rate) };
        format!("{} {}", self.decimal(if count > 0.0 { count } else { rate / 60.0 }), self.each_window(seconds))
    }

    pub fn safe_pace(self, plan: &Plan) -> String {
        let pace = self.pace(&plan.launch, plan.safe_users_per_minute);
        match plan.safe_users_per_minute {
            0.0 => say!(self, "pace-none"),
            _ if plan.may_take_more => say!(self, "pace-or-more", pace = pace),
            _ => pace,
        }
    }

    pub fn assumptions(self, policy: &Policy, launch: &Launch) -> Vec<String> {
        let has_role = |role| policy.routes.iter().any(|route| route.role == Some(role));
        let retrying = match (launch.retries, launch.retry_seconds) {
            (0, _) => say!(self, "assumed-no-retry"),
            (retries, None) => say!(self, "assumed-retry-told", retries = retries),
            (retries, Some(seconds)) => {
                say!(self, "assumed-retry-after", retries = retries, seconds = self.decimal(seconds))
            }
        };
        let starting = match launch.starts_from {
            StartsFrom::Device => say!(self, "assumed-start-device"),
            StartsFrom::Backend => say!(self, "assumed-start-backend", servers = launch.servers),
        };
        let (baseline, neighbours) = (launch.baseline_users_per_minute, launch.neighbour_requests_per_minute);
        let has_neighbours = neighbours > 0.0 && launch.shared_fraction > 0.0;
        let phrases = chain!(
            [self.arrivals(launch), say!(self, "assumed-mix", mix = self.mix(launch))],
            self.sharing(launch).or_else(|| (!launch.is_job()).then(|| say!(self, "assumed-own-addresses"))),
            policy.limits.iter().any(|limit| limit.per == Per::Key).then(|| say!(
                self,
                "assumed-keys",
                keys = launch.keys
            )),
            [retrying],
            (has_role(Role::Start) && !launch.is_job()).then_some(starting),
            self.polling(launch).or_else(|| has_role(Role::Status).then(|| say!(self, "assumed-webhooks"))),
            (baseline > 0.0).then(|| say!(self, "assumed-baseline", rate = self.decimal(baseline))),
            has_neighbours.then(|| say!(self, "assumed-neighbours", rate = self.decimal(neighbours))),
            self.overlapping(launch),
            (baseline == 0.0 && !has_neighbours && launch.overlaps.is_empty()).then(|| say!(self, "assumed-alone")),
            [say!(self, "assumed-jitter", share = self.pct(100.0 * launch.jitter))],
        );
        let of_policy =
            policy.assumptions.iter().map(|text| policy.translated(text, &self.language.to_string()).to_owned());
        phrases.map(|phrase| sentence(&phrase)).chain(of_policy).collect()
    }

    pub fn remedy(self, policy: &Policy, Remedy { change, launch, .. }: &Remedy) -> String {
        let length = self.length(launch.length() / SECOND * SECOND);
        let heavy =
            policy.flows.iter().filter(|flow| flow.option.is_some()).map(|flow| flow.name.clone()).collect_vec();
        let id = if *change == Change::Spread && launch.is_job() {
            "change-pace".into()
        } else {
            format!("change-{change}")
        };
        say!(
            self,
            id,
            keys = launch.keys,
            flows = self.list(&heavy, "and"),
            mix = self.mix(launch),
            length = length,
            pace = self.pace(launch, launch.rate())
        )
    }

    /// Names the field by its label.
    pub fn mistake(self, Mistake { key, flaw }: &Mistake) -> String {
        let (least, most) = match *flaw {
            Flaw::OutOfRange { least, most } => (least, most),
            Flaw::TooManyUsers => (0.0, MAX_USERS),
            Flaw::TooManyNeighbours => (0.0, MAX_NEIGHBOUR_REQUESTS),
            _ => (0.0, MAX_REQUESTS),
        };
        let (id, field): (&str, _) = (flaw.into(), say!(self, format!("input-{key}")));
        say!(self, format!("flaw-{id}"), field = field, least = self.decimal(least), most = self.decimal(most))
    }

    /// Why a stored launch has no plan.
    pub fn not_planned(self, mistake: Option<&Mistake>) -> String {
        match mistake.filter(|mistake| !matches!(mistake.flaw, Flaw::UnknownFlow(_) | Flaw::NoRoute(_))) {
            Some(mistake) => say!(self, "launch-not-planned", why = self.mistake(mistake)),
            None => say!(self, "launch-outdated"),
        }
    }

    /// How far a sampled percentage may be off, in points.
    pub fn margin(self, margin_pct: f64) -> String {
        format!("±{}", self.decimal(if margin_pct < 1.0 { margin_pct } else { (10.0 * margin_pct).ceil() / 10.0 }))
    }

    pub fn names(self, names: &[String]) -> String {
        self.list(&names.iter().map(|name| format!("“{name}”")).collect_vec(), "and")
    }

    fn overlapping(self, launch: &Launch) -> Option<String> {
        let names = launch.overlaps.iter().map(|overlap| overlap.name.clone()).collect_vec();
        (!names.is_empty()).then(|| say!(self, "assumed-overlaps", names = self.names(&names)))
    }

    fn arrivals(self, launch: &Launch) -> String {
        let shape = if launch.is_job() { "job".into() } else { launch.arrivals.to_string() };
        let (length, delay) =
            (self.length(launch.length() / SECOND * SECOND), self.decimal(launch.spike_delay_minutes()));
        say!(self, format!("assumed-{shape}"), pace = self.pace(launch, launch.rate()), length = length, delay = delay)
    }

    fn sharing(self, launch: &Launch) -> Option<String> {
        let id = if launch.shared_ips.is_some() { "assumed-shared" } else { "assumed-shared-guess" };
        (launch.shared_fraction > 0.0)
            .then(|| say!(self, id, share = self.pct(100.0 * launch.shared_fraction), addresses = launch.addresses()))
    }

    fn polling(self, launch: &Launch) -> Option<String> {
        launch.poll_seconds.map(|_| say!(self, "assumed-polling", polls = launch.polls(), servers = launch.servers))
    }

    fn mix(self, launch: &Launch) -> String {
        let used = launch.mix.iter().filter(|(_, share)| **share > 0.0).sorted_by(|a, b| b.1.total_cmp(a.1));
        self.list(&used.map(|(flow, share)| format!("{} {flow}", self.pct(100.0 * share))).collect_vec(), "and")
    }
}

fn sentence(phrase: &str) -> String {
    let mut letters = phrase.chars();
    chain!(letters.next().into_iter().flat_map(char::to_uppercase), letters, ['.']).collect()
}
