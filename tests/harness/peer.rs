//! Another program, run from `tests/peers` for as long as a test needs it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::project_file;

pub struct Peer(Child);

impl Peer {
    /// Returns once the script has printed `listening`.
    pub fn node(script: &str, arguments: &[&str]) -> Self {
        let mut node = Command::new("node");
        let mut peer = Self(node.arg(project_file(script)).args(arguments).stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(peer.0.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "listening"), "{script} stopped");
        peer
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}
