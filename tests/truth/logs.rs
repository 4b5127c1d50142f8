//! Each log is read as the system that wrote it means it.
