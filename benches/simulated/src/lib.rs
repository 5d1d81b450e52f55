//! The corpus, compiled once for each back end.
