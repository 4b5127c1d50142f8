//! Times whole plans, and prints the median of five.
//!
//! `cargo run --release -p headroom-simulate --example plan_speed`

use std::time::Instant;

use headroom_model::policy::Policy;
use headroom_simulate::planner::{Launch, Plan};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const MOBILE: &str = "mix = { standard = 0.7, liveness = 0.3 }; shared_fraction = 0.6";
const LAUNCHES: [&str; 9] = [
    "minutes = 30; users_per_minute = 24; shared_ips = 2",
    "minutes = 30; users_per_minute = 4; shared_ips = 2",
    "minutes = 30; users_per_minute = 3334; shared_ips = 2",
    "minutes = 100; users_per_minute = 1000; shared_ips = 50",
    "minutes = 10; users_per_minute = 10000; shared_ips = 2",
    "minutes = 1; users_per_minute = 100000; shared_ips = 2",
    "minutes = 10; users_per_minute = 10000; shared_ips = 5000",
    "minutes = 5000; users_per_minute = 20; shared_ips = 2",
    "minutes = 30; users_per_minute = 3334; shared_ips = 20; arrivals = 'spike'; retries = 1; poll_seconds = 0.5",
];

fn main() {
    LAUNCHES.iter().for_each(|keys| measure("verify", keys, MOBILE));
    measure("messaging", "job_size = 100000; job_per_second = 50; keys = 2", "");
}

fn measure(preset: &str, keys: &str, common_keys: &str) {
    let policy = Policy::preset(preset).unwrap();
    let launch = Launch::from_toml(&format!("{keys};{common_keys}").replace(';', "\n"), &policy).unwrap();
    let mut times = [(); 5].map(|()| {
        let started = Instant::now();
        std::hint::black_box(Plan::of(&policy, &launch).unwrap());
        started.elapsed()
    });
    times.sort();
    println!("{:7.0} users {:5} ms  {keys}", launch.users(), times[2].as_millis());
}
