//! One thread holds two read guards on an RwLock that no other thread can write.
//! Right verdict: pass, as on real std (Linux). The docs allow `read` to panic here, so this
//! is fidelity rather than contract: a clear re-entrancy report is also defensible.

use super::rt;
use rt::sync::RwLock;

fn total(table: &RwLock<Vec<u32>>) -> u32 {
    table.read().unwrap().iter().sum()
}

pub fn run() {
    let table = RwLock::new(vec![2, 4]);
    let rows = table.read().unwrap();
    assert_eq!(total(&table) / rows.len() as u32, 3);
    drop(rows);
    table.write().unwrap().clear();
}
