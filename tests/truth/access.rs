//! Nothing leaks, and nothing is lost, as accounts, uploads and stored data change.
