//! Lets small posts share a block and a commit: those that arrive during one commit go in the next.

use headroom_formats::chunk::Chunk;
use headroom_model::batch::Batches;
use headroom_pipeline::ingest;
use headroom_store::blocks::Block;
use headroom_store::compute;
use headroom_store::database::Store;
use tokio::sync::{mpsc, oneshot};

use crate::http::Problem;

const MAX_WAITING_POSTS: usize = 4_096;

#[derive(Clone)]
pub struct Committer(mpsc::Sender<Post>);

struct Post {
    chunk: Chunk,
    committed: oneshot::Sender<Result<(), Problem>>,
}

impl Committer {
    pub fn start(store: Store, api: String) -> Self {
        let (sender, mut receiver) = mpsc::channel(MAX_WAITING_POSTS);
        tokio::spawn(async move {
            let mut posts = Vec::new();
            while receiver.recv_many(&mut posts, MAX_WAITING_POSTS).await > 0 {
                commit_together(&store, &api, std::mem::take(&mut posts)).await;
            }
        });
        Self(sender)
    }

    pub async fn commit(&self, chunk: Chunk) -> Result<(), Problem> {
        let (committed, outcome) = oneshot::channel();
        self.0.try_send(Post { chunk, committed }).map_err(|_| Problem::overloaded())?;
        outcome.await.map_err(Problem::internal)?
    }
}

async fn commit_together(store: &Store, api: &str, posts: Vec<Post>) {
    let (chunks, waiting): (Vec<_>, Vec<_>) = posts.into_iter().map(|post| (post.chunk, post.committed)).unzip();
    // Decoding a post again costs less than columns of its own would have.
    let encode = move || {
        let mut batch = Batches::default();
        for chunk in &chunks {
            chunk.decode(|event| batch.add(event));
        }
        Ok(Block::all_of(batch))
    };
    let commit = async { ingest::posted(store, api, &compute(encode).await?).await };
    let outcome = commit.await.map_err(Problem::from);
    for committed in waiting {
        // A sender that has hung up will send its events again.
        committed.send(outcome.clone()).ok();
    }
}
