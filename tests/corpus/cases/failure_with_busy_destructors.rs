//! An assertion fails while a child, perhaps not yet started, owns a value whose Drop locks.
//! Right verdict: panic, with the assertion's own message. The process must not abort.

use super::rt;
use rt::sync::{Arc, Mutex};

struct Lease(Arc<Mutex<u32>>);
impl Drop for Lease {
    fn drop(&mut self) {
        *self.0.lock().unwrap() += 1;
    }
}

pub fn run() {
    let returned = Arc::new(Mutex::new(0));
    let _mine = Lease(returned.clone());
    let lent = Lease(returned.clone());
    let borrower = rt::thread::spawn(move || drop(lent));
    let so_far = *returned.lock().unwrap();
    assert_eq!(so_far, 1, "forgot to wait for the borrower");
    borrower.join().unwrap();
}
