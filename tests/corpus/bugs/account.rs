//! A bank account with one deposit and two withdrawals.
//! Bug: `withdraw` lets go of the lock between checking the balance and debiting it.

use super::rt;
use rt::sync::{Arc, Mutex};

fn withdraw(account: &Mutex<i32>, amount: i32, fixed: bool) {
    let mut balance = account.lock().unwrap();
    if *balance < amount {
        return;
    }
    if !fixed {
        drop(balance);
        balance = account.lock().unwrap();
    }
    *balance -= amount;
}

pub fn run(fixed: bool) {
    let account = Arc::new(Mutex::new(50));
    let customers = [70, 80].map(|amount| {
        let account = account.clone();
        rt::thread::spawn(move || withdraw(&account, amount, fixed))
    });
    *account.lock().unwrap() += 50;
    for customer in customers {
        customer.join().unwrap();
    }
    let balance = *account.lock().unwrap();
    assert!(balance >= 0, "overdrawn");
}
