use super::rt::sync::atomic::{Ordering::*, *};
use super::rt::thread;
use crate::panic_of;
use std::hint::black_box;

behaviours! {
    fn integers_wrap_at_their_own_width() {
        let byte = AtomicU8::new(250);
        assert_eq!([byte.fetch_add(10, Relaxed), byte.fetch_sub(5, Relaxed)], [250, 4]);
        assert_eq!(byte.compare_exchange(255, 0b1100, AcqRel, Acquire), Ok(255));
        byte.fetch_nand(0b0110, Relaxed);
        assert_eq!(byte.fetch_and(0x0f, Relaxed), 0b1111_1011);
        assert_eq!([byte.fetch_or(0x10, Relaxed), byte.fetch_xor(0x11, Relaxed)], [0x0b, 0x1b]);
        assert_eq!(byte.swap(0, SeqCst), 0x0a);
    }

    fn signed_integers_compare_by_sign() {
        let signed = AtomicI16::new(-1);
        assert_eq!([signed.fetch_max(1, Relaxed), signed.fetch_min(i16::MIN, Relaxed)], [-1, 1]);
        assert_eq!(signed.compare_exchange(0, 1, SeqCst, SeqCst), Err(i16::MIN));
        signed.fetch_sub(1, Relaxed);
        assert_eq!(format!("{signed:?}"), "32767");
    }

    fn booleans_stay_booleans() {
        let flag = AtomicBool::default();
        assert_eq!([flag.fetch_nand(false, SeqCst), flag.fetch_not(SeqCst)], [false, true]);
        assert_eq!(flag.compare_exchange(false, true, SeqCst, SeqCst), Ok(false));
        assert!(flag.into_inner());
    }

    fn pointers_move_by_elements_and_carry_tags() {
        let mut values = [1u32, 2, 3];
        let pointer = AtomicPtr::new(values.as_mut_ptr());
        pointer.fetch_ptr_add(2, Relaxed);
        pointer.fetch_byte_sub(4, Relaxed);
        pointer.fetch_or(1, Relaxed);
        assert_eq!(pointer.fetch_and(!1, Relaxed).addr() & 1, 1);
        // SAFETY: it points to the second value.
        assert_eq!(unsafe { *pointer.load(Relaxed) }, 2);
        assert!(AtomicPtr::<u8>::default().into_inner().is_null());
    }

    fn updates_are_never_lost() {
        let count = AtomicU64::new(0);
        thread::scope(|scope| {
            scope.spawn(|| count.update(Relaxed, Relaxed, |old| old + 1));
            #[expect(deprecated, reason = "the older name must work too, and warn as in std")]
            scope.spawn(|| count.fetch_update(Relaxed, Relaxed, |old| Some(old + 10)));
            let mut old = 0;
            while let Err(now) = count.compare_exchange_weak(old, old + 100, Relaxed, Relaxed) {
                old = now;
            }
        });
        assert_eq!(count.try_update(Relaxed, Relaxed, |_| None), Err(111));
    }

    fn the_value_survives_moves_and_exclusive_borrows() {
        let first = AtomicUsize::from(1);
        first.fetch_add(1, Relaxed);
        let mut moved = Box::new(first);
        *moved.get_mut() *= 10;
        assert_eq!(moved.fetch_add(1, Relaxed), 20);
        assert_eq!(moved.into_inner(), 21);
    }

    fn plain_values_are_shared_by_copying_in_and_out() {
        let mut atomics = [1, 2].map(AtomicU8::new);
        thread::scope(|scope| atomics.iter().for_each(|it| drop(scope.spawn(|| it.fetch_add(1, Relaxed)))));
        atomics.iter_mut().map(AtomicU8::get_mut).for_each(|value| *value *= 10);
        assert_eq!(atomics.map(AtomicU8::into_inner), [20, 30]);
    }

    fn impossible_orderings_panic() {
        let atomic = AtomicU32::new(0);
        let (release, acquire, relaxed) = black_box((Release, Acquire, Relaxed));
        assert!(panic_of(|| atomic.load(release)).ends_with("a release load"));
        assert!(panic_of(|| atomic.store(1, acquire)).ends_with("an acquire store"));
        assert!(panic_of(|| atomic.compare_exchange(0, 1, SeqCst, release)).contains("release failure"));
        assert!(panic_of(|| fence(relaxed)).ends_with("a relaxed fence"));
    }
}
