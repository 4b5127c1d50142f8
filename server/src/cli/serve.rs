use std::net::SocketAddr;

use anyhow::{Context, Result};
use futures::future::BoxFuture;
use headroom_store::database::Store;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use super::database::Database;
use crate::http::{self, PublicUrl, Settings};
use crate::jobs::{self, Activity};

const DEFAULT_ADDRESS: &str = "127.0.0.1:3000";

#[derive(clap::Args)]
pub struct Serve {
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    listen: SocketAddr,
}

/// For commands that print a link.
#[derive(clap::Args)]
pub struct Address {
    /// Where the server listens, unless HEADROOM_PUBLIC_URL is set
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    listen: SocketAddr,
}

impl Address {
    pub fn public(&self) -> Result<PublicUrl> {
        PublicUrl::new(self.listen)
    }
}

/// A port that is ours, and the address that links to it use.
pub struct Listening {
    listener: TcpListener,
    pub settings: Settings,
    /// Listening since before the link is printed, so that a signal sent on seeing it is not lost.
    stop: BoxFuture<'static, ()>,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let listening = self.listen().await?;
        Database::Main
            .run(async |store| {
                let url = &listening.settings.url;
                let way_in = match store.has_accounts().await? {
                    true => format!("Sign in: {url}/sign-in"),
                    false => format!(
                        "Sign in as the first admin, once: {}",
                        url.sign_in(&store.operator().create_first_admin_link().await?.secret)
                    ),
                };
                println!("Headroom is at {url}\n{way_in}");
                listening.serve(store).await
            })
            .await
    }

    pub async fn listen(&self) -> Result<Listening> {
        let listener = TcpListener::bind(self.listen).await;
        let listener = listener
            .with_context(|| format!("cannot listen on {}; `--listen` chooses another address", self.listen))?;
        Ok(Listening { settings: Settings::from_env(listener.local_addr()?)?, listener, stop: Box::pin(stop_signal()) })
    }
}

impl Listening {
    /// Serves and analyses until told to stop, then finishes the requests under way.
    pub async fn serve(self, store: Store) -> Result<()> {
        let webhook_sender = self.settings.webhook_sender.clone();
        let activity = Activity::default();
        let router = http::router(store.clone(), self.settings, activity.clone());
        tokio::select! {
            // A task of its own, so that no job's work between two waits delays a new connection.
            served = tokio::spawn(http::serve(self.listener, router, self.stop)) => Ok(served?),
            never = jobs::roll_up_forever(store.clone(), activity.clone()) => never,
            never = jobs::expire_forever(store.clone()) => never,
            never = jobs::watch_forever(store.clone(), activity.clone()) => never,
            never = jobs::deliver_forever(store.clone(), activity.clone(), webhook_sender) => never,
            never = jobs::replay_forever(store.clone(), activity.clone()) => never,
            never = jobs::analyse_forever(store, activity) => never,
        }
    }
}

/// It listens from the call on, not from the first poll, so that no signal slips through.
pub fn stop_signal() -> impl Future<Output = ()> {
    let [mut interrupt, mut terminate] = [SignalKind::interrupt(), SignalKind::terminate()]
        .map(|kind| signal(kind).expect("the runtime handles signals"));
    async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}
