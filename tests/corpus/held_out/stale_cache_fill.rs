//! Readers fill a cache from a table, and a writer invalidates it after each update.
//! Bug: a fill does not check that its row is still current. It lasts only if it straddles the last
//! update and no fresh fill follows.

use super::rt;
use rt::sync::{Arc, Mutex, RwLock};

const READERS: usize = 40;
const UPDATES: u32 = 20;

#[derive(Default)]
struct Store {
    table: RwLock<u32>,
    cache: Mutex<Option<u32>>,
}

impl Store {
    fn get(&self, fixed: bool) -> u32 {
        if let Some(row) = *self.cache.lock().unwrap() {
            return row;
        }
        let table = self.table.read().unwrap();
        let row = *table;
        let _still_current = fixed.then_some(table);
        *self.cache.lock().unwrap() = Some(row);
        row
    }

    fn update(&self) {
        *self.table.write().unwrap() += 1;
        *self.cache.lock().unwrap() = None;
    }
}

pub fn run(fixed: bool) {
    let store = Arc::new(Store::default());
    let readers = [(); READERS].map(|()| super::spawn(&store, move |store| _ = store.get(fixed)));
    (0..UPDATES).for_each(|_| store.update());
    super::join(readers);
    assert!(store.get(fixed) == UPDATES, "the cache is stale for good");
}
