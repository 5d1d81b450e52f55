//! The stand-in for shuttle, used as shuttle is.

mod assumptions;
mod futures;
mod locks;
mod searches;
mod semaphore;
mod surface;

use testing::Body;

fn exhaustive(body: Body) {
    shuttle::check_dfs(body, None);
}

fn random(body: Body) {
    shuttle::check_random(body, 200);
}
