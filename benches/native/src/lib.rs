//! Benchmarks of the production libraries, built without the simulator. See `src/bin`.
