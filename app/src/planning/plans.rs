//! Runs the planner for a request. A plan is a pure function of its policy and launch, so it is remembered.

use std::sync::{Arc, LazyLock};

use headroom_engine::Policy;
use headroom_simulate::planner::{Forecast, Launch, Mistake, Plan};
use headroom_store::{Error, Result, compute};
use quick_cache::sync::Cache;
use tokio::sync::Semaphore;

type Memo<T> = LazyLock<Cache<[String; 2], T>>;

static PLANS: Memo<Plan> = LazyLock::new(|| Cache::new(256));
static FORECASTS: Memo<Forecast> = LazyLock::new(|| Cache::new(1_024));
/// Each uses every core. Waiting here, a request that its caller has dropped costs nothing.
static TURNS: Semaphore = Semaphore::const_new(2);

pub async fn plan(policy: &Arc<Policy>, launch: &Launch) -> Result<Plan> {
    remembered(&PLANS, Plan::of, policy, launch).await
}

pub async fn forecast(policy: &Arc<Policy>, launch: &Launch) -> Result<Forecast> {
    remembered(&FORECASTS, Forecast::of, policy, launch).await
}

async fn remembered<T: Clone + Send + Sync + 'static>(
    memo: &Memo<T>,
    simulate: fn(&Policy, &Launch) -> Result<T, Mistake>,
    policy: &Arc<Policy>,
    launch: &Launch,
) -> Result<T> {
    let (policy, launch) = (policy.clone(), launch.clone().checked(policy).map_err(Error::invalid)?);
    let key = [policy.text.clone(), launch.to_toml()];
    let simulated = async {
        let turn = TURNS.acquire().await;
        compute(move || {
            let _turn = turn;
            simulate(&policy, &launch).map_err(Error::invalid)
        })
        .await
    };
    memo.get_or_insert_async(&key, simulated).await
}
