//! Each side raises its flag and then looks at the other's, all SeqCst.
//! Right verdict: pass. The single total order forbids both seeing a lowered flag.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicBool, Ordering::SeqCst};

fn try_enter(wants: &[AtomicBool; 2], me: usize) -> bool {
    wants[me].store(true, SeqCst);
    !wants[1 - me].load(SeqCst)
}

pub fn run() {
    let wants = Arc::new([AtomicBool::new(false), AtomicBool::new(false)]);
    let theirs = wants.clone();
    let rival = rt::thread::spawn(move || try_enter(&theirs, 1));
    let i_entered = try_enter(&wants, 0);
    let rival_entered = rival.join().unwrap();
    assert!(!(i_entered && rival_entered), "both sides entered");
}
