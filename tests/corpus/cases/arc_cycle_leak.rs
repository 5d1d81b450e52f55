//! Two nodes end up owning each other through Arc, so neither is ever freed.
//! Right verdict: leak, naming where the Arcs were made. (Safe Rust; std itself says nothing.)

use super::rt;
use rt::sync::{Arc, Mutex};

struct Node(Mutex<Option<Arc<Node>>>);

pub fn run() {
    let parent = Arc::new(Node(Mutex::new(None)));
    let child = Arc::new(Node(Mutex::new(Some(parent.clone()))));
    let adopter = rt::thread::spawn(move || {
        *parent.0.lock().unwrap() = Some(child);
    });
    adopter.join().unwrap();
}
