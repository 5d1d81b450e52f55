//! A set that searches under a read lock and "upgrades" to a write lock to insert.
//! Bug: after the upgrade it searches again only if the length changed, and an eviction plus a
//! rival insert leave the length as it was.

use super::rt;
use rt::sync::{Arc, RwLock};

fn insert(set: &RwLock<Vec<u32>>, key: u32, fixed: bool) {
    let keys = set.read().unwrap();
    if keys.contains(&key) {
        return;
    }
    let searched = keys.len();
    drop(keys);

    let mut keys = set.write().unwrap();
    let stale = fixed || keys.len() != searched;
    if !(stale && keys.contains(&key)) {
        keys.push(key);
    }
}

pub fn run(fixed: bool) {
    let set = Arc::new(RwLock::new(vec![1, 2]));
    let inserters = [(); 2].map(|()| {
        let set = set.clone();
        rt::thread::spawn(move || insert(&set, 3, fixed))
    });
    set.write().unwrap().retain(|&key| key != 1);
    for inserter in inserters {
        inserter.join().unwrap();
    }
    let keys = set.read().unwrap().clone();
    assert!(keys == [2, 3], "duplicate key");
}
