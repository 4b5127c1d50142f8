//! Lets the jobs rest while nothing is happening, so that an idle server leaves its database alone.

use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::time::{sleep, timeout};

/// The server is idle once it has had no request, and found no work, for so long.
const IDLE_AFTER: Duration = Duration::from_secs(30);
/// Work can also come from another replica, a command or the clock, so an idle server still looks this often.
const IDLE_POLL: Duration = Duration::from_secs(30);

/// When this server last had something to do.
#[derive(Debug, Clone)]
pub struct Activity(watch::Sender<Instant>);

impl Default for Activity {
    fn default() -> Self {
        Self(watch::Sender::new(Instant::now()))
    }
}

impl Activity {
    pub fn note(&self) {
        self.0.send_replace(Instant::now());
    }

    /// Waits before a job's next look for work: this long or, on an idle server, until something happens.
    pub async fn pause(&self, length: Duration) {
        sleep(length).await;
        let mut changes = self.0.subscribe();
        let is_idle = changes.borrow_and_update().elapsed() >= IDLE_AFTER;
        if is_idle {
            timeout(IDLE_POLL, changes.changed()).await.ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_idle_server_pauses_until_something_happens() {
        let activity = Activity::default();
        activity.0.send_replace(Instant::now().checked_sub(IDLE_AFTER).unwrap());
        let mut pause = Box::pin(activity.pause(Duration::ZERO));
        assert!(timeout(Duration::from_millis(20), &mut pause).await.is_err());
        activity.note();
        assert!(timeout(IDLE_POLL / 2, pause).await.is_ok());
    }
}
