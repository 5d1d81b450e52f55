//! A thread pool with timers and cleanup groups.
