//! Every algorithm: first that the limiter is the published one, then that the replay explains the limiter.

mod drift;
mod limiter;
mod log;
mod replay;
mod scenario;
mod trust;
