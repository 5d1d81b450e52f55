use super::rt::sync::{Arc, LazyLock, Mutex, Once, OnceLock};
use super::rt::thread;
use crate::panic_of;

behaviours! {
    fn every_caller_waits_for_the_one_call() {
        let (once, calls) = (Once::default(), Mutex::new(0));
        let call = || {
            once.call_once(|| *calls.lock().unwrap() += 1);
            assert!(once.is_completed() && *calls.lock().unwrap() == 1);
        };
        thread::scope(|scope| {
            scope.spawn(call);
            scope.spawn(call);
            once.wait();
            assert_eq!(*calls.lock().unwrap(), 1);
        });
    }

    fn a_panic_poisons_a_once_until_it_is_forced() {
        let once = Once::new();
        panic_of(|| once.call_once(|| panic!("first")));
        assert!(panic_of(|| once.call_once(|| {})).contains("poisoned"));
        assert!(panic_of(|| once.wait()).contains("poisoned") && !once.is_completed());
        once.call_once_force(|state| assert!(state.is_poisoned()));
        once.wait_force();
        once.call_once(|| unreachable!());
    }

    fn one_value_wins_a_once_lock() {
        let cell = OnceLock::new();
        thread::scope(|scope| {
            let other = scope.spawn(|| cell.set(1).is_ok());
            let waiter = scope.spawn(|| *cell.wait());
            let value = *cell.get_or_init(|| 2);
            assert_eq!((other.join().unwrap(), waiter.join().unwrap()), (value == 1, value));
        });
    }

    fn a_once_lock_can_be_emptied_and_filled_again() {
        let mut cell = OnceLock::new();
        panic_of(|| cell.get_or_init(|| panic!("first")));
        assert_eq!(format!("{cell:?}"), "OnceLock(<uninit>)");
        cell.set(1).unwrap();
        *cell.get_mut().unwrap() += 1;
        assert_eq!(cell.clone(), OnceLock::from(2));
        assert_eq!((cell.take(), cell.get()), (Some(2), None));
        cell.set(3).unwrap();
        assert_eq!(Box::new(cell).into_inner(), Some(3));
    }

    fn a_once_lock_drops_its_value() {
        let (value, cell) = (Arc::new(()), OnceLock::new());
        cell.set(value.clone()).unwrap();
        drop(cell);
        assert_eq!(Arc::strong_count(&value), 1);
    }

    fn a_once_lock_may_outlive_what_it_borrows() {
        let cell = OnceLock::new();
        let text = String::from("later");
        assert_eq!(*cell.get_or_init(|| &*text), "later");
    }

    fn a_lazy_value_is_made_on_first_use() {
        let text = String::from("a");
        let mut lazy = LazyLock::new(|| text + "b");
        assert_eq!(LazyLock::get(&lazy), None);
        thread::scope(|scope| drop([(); 2].map(|()| scope.spawn(|| assert_eq!(*lazy, "ab")))));
        lazy.push('c');
        assert_eq!(format!("{lazy:?}"), "LazyLock(\"abc\")");
    }

    fn a_lazy_value_can_start_out_made() {
        let mut lazy: LazyLock<u8> = LazyLock::from(1);
        assert_eq!(LazyLock::get(&lazy), Some(&1));
        *lazy += 1;
        assert_eq!(thread::spawn(move || *lazy).join().unwrap(), 2);
        // The initialiser's type need not be a function's.
        assert_eq!(format!("{:?}", LazyLock::<u8, ()>::from(3)), "LazyLock(3)");
    }

    fn a_panic_poisons_a_lazy_value() {
        let lazy: LazyLock<u8> = LazyLock::new(|| panic!("first"));
        assert_eq!(panic_of(|| *lazy), "first");
        assert!(panic_of(|| *lazy).contains("poisoned"));
    }
}
