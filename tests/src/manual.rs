//! Compiles every Rust sample in the manual as a doctest.
