//! Plans, launches and what-ifs say what holds.
