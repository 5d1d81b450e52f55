//! The time to find each bug of the corpus.

fn main() {
    simulated::first_failure::compare(simulated::on_replait::bugs::ALL);
}
