//! Lets callers that ask the same question at once share a query, without any of them getting a stale answer.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Instant;

use quick_cache::sync::Cache;
use tokio::sync::Mutex;

use crate::error::{Error, Result};

const MOST_QUESTIONS: usize = 1_024;

#[derive(Debug, Clone)]
pub(crate) struct Shared<Question: Eq + Hash + Clone, Answer>(Arc<Cache<Question, Arc<Mutex<Latest<Answer>>>>>);

#[derive(Debug)]
enum Latest<Answer> {
    Unasked,
    Answered {
        query_began: Instant,
        answer: Answer,
    },
    /// Those who were waiting fail with it, instead of each waiting for the database in turn.
    Unavailable {
        query_ended: Instant,
    },
}

impl<Question: Eq + Hash + Clone, Answer> Default for Shared<Question, Answer> {
    fn default() -> Self {
        Self(Arc::new(Cache::new(MOST_QUESTIONS)))
    }
}

impl<Question: Eq + Hash + Clone, Answer: Clone> Shared<Question, Answer> {
    /// The answer of a query that began after this call did.
    pub async fn ask(&self, question: &Question, query: impl Future<Output = Result<Answer>>) -> Result<Answer> {
        let asked = Instant::now();
        let latest = self.0.get_or_insert_with(question, || Ok::<_, Error>(Arc::new(Mutex::new(Latest::Unasked))))?;
        let mut latest = latest.lock().await;
        match &*latest {
            Latest::Answered { query_began, answer } if *query_began > asked => return Ok(answer.clone()),
            Latest::Unavailable { query_ended } if *query_ended > asked => return Err(sqlx::Error::PoolTimedOut.into()),
            _ => {}
        }
        let (query_began, outcome) = (Instant::now(), query.await);
        match &outcome {
            Ok(answer) => *latest = Latest::Answered { query_began, answer: answer.clone() },
            Err(Error::Unavailable(_)) => *latest = Latest::Unavailable { query_ended: Instant::now() },
            Err(_) => {}
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use futures::future::join_all;

    use super::*;

    #[tokio::test]
    async fn those_who_ask_during_a_query_share_the_next() {
        let (shared, queries) = (Shared::default(), &AtomicU32::new(0));
        let ask = || {
            shared.ask(&(), async move {
                tokio::task::yield_now().await;
                Ok(queries.fetch_add(1, Ordering::Relaxed))
            })
        };
        let answers = join_all((0..4).map(|_| ask())).await.into_iter().map(Result::unwrap);
        assert_eq!(Vec::from_iter(answers), [0, 1, 1, 1]);
        assert_eq!(ask().await.unwrap(), 2);
    }
}
