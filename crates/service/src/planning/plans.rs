//! Runs the planner for a request. A plan is a pure function of its policy and launch, so it is remembered.

use std::sync::{Arc, LazyLock};

use headroom_model::policy::Policy;
use headroom_simulate::planner::{Budget, Forecast, Launch, Mistake, Plan};
use headroom_store::compute;
use headroom_store::error::Result;
use quick_cache::sync::Cache;
use tokio::sync::Semaphore;

/// The result, or why the launch cannot be planned.
pub type Planned<T> = std::result::Result<T, Mistake>;

type Memo<T> = LazyLock<Cache<[String; 2], Planned<T>>>;

/// Simulated requests for one plan: some seconds of work.
const MOST_REQUESTS: i64 = 100_000_000;

static PLANS: Memo<Plan> = LazyLock::new(|| Cache::new(256));
static FORECASTS: Memo<Forecast> = LazyLock::new(|| Cache::new(1_024));
/// Each uses every core. Waiting here, a request that its caller has dropped costs nothing.
static TURNS: Semaphore = Semaphore::const_new(2);

/// Stops a simulation when the request that waits for it is dropped.
struct CancelOnDrop(Arc<Budget>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub async fn plan(policy: &Arc<Policy>, launch: &Launch) -> Result<Planned<Plan>> {
    remembered(&PLANS, Plan::within, policy, launch).await
}

pub async fn forecast(policy: &Arc<Policy>, launch: &Launch) -> Result<Planned<Forecast>> {
    remembered(&FORECASTS, Forecast::within, policy, launch).await
}

async fn remembered<T: Clone + Send + Sync + 'static>(
    memo: &Memo<T>,
    simulate: fn(&Budget, &Policy, &Launch) -> Planned<T>,
    policy: &Arc<Policy>,
    launch: &Launch,
) -> Result<Planned<T>> {
    let (policy, launch) = match launch.clone().checked(policy) {
        Ok(launch) => (policy.clone(), launch),
        Err(mistake) => return Ok(Err(mistake)),
    };
    // Unlike its file, this has the launches that overlap it.
    let key = [policy.text.clone(), format!("{launch:?}")];
    let simulated = async {
        let turn = TURNS.acquire().await;
        let budget = Arc::new(Budget::of_requests(MOST_REQUESTS));
        let _cancel = CancelOnDrop(budget.clone());
        compute(move || {
            let _turn = turn;
            Ok(simulate(&budget, &policy, &launch))
        })
        .await
    };
    memo.get_or_insert_async(&key, simulated).await
}
