//! Writers update an index, then a table, each under its own lock; one reader follows.
//! Bug: the index lock is released between the stages. It shows only before any writer has
//! finished.

use super::rt;
use rt::sync::{Arc, Mutex};

struct Store {
    index: Mutex<Option<usize>>,
    table: Mutex<Vec<u32>>,
}

impl Store {
    fn insert(&self, record: u32, fixed: bool) {
        let mut index = self.index.lock().unwrap();
        *index = Some(0);
        if !fixed {
            drop(index);
        }
        self.table.lock().unwrap().push(record);
    }

    fn check(&self) {
        let Some(row) = *self.index.lock().unwrap() else { return };
        let rows = self.table.lock().unwrap().len();
        assert!(row < rows, "index points past the table");
    }
}

pub fn run<const WRITERS: usize>(fixed: bool) {
    let store = Arc::new(Store { index: Mutex::new(None), table: Mutex::new(Vec::new()) });
    let mut threads = Vec::new();
    for _ in 0..WRITERS {
        let store = store.clone();
        threads.push(rt::thread::spawn(move || store.insert(7, fixed)));
    }
    threads.push(rt::thread::spawn(move || store.check()));
    for thread in threads {
        thread.join().unwrap();
    }
}
