//! The time to find each bug that the search was not tuned on.

fn main() {
    simulated::first_failure::compare(simulated::on_replait::held_out::ALL);
}
