use super::rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use super::rt::sync::{Arc, Weak};
use super::rt::thread;
use crate::{OnDrop, panic_of};
use std::alloc::{Allocator, Layout, System};
use std::any::Any;
use std::borrow::Cow;
use std::path::Path;

behaviours! {
    fn counts_follow_references() {
        let strong = Arc::new(7);
        let (other, weak) = (strong.clone(), Arc::downgrade(&strong));
        let other_weak = weak.clone();
        assert_eq!((Arc::strong_count(&strong), Arc::weak_count(&strong)), (2, 2));
        assert!(Arc::ptr_eq(&strong, &other) && weak.ptr_eq(&other_weak));
        drop((other, other_weak));
        assert_eq!((weak.strong_count(), weak.weak_count()), (1, 1));
        assert_eq!(weak.upgrade().as_deref(), Some(&7));
        drop(strong);
        assert_eq!((weak.strong_count(), weak.weak_count(), weak.upgrade()), (0, 0, None));
        assert_eq!(Weak::<u8>::new().clone().upgrade(), None);
    }

    fn the_value_is_dropped_once() {
        let drops = AtomicUsize::new(0);
        let shared = Arc::new(OnDrop(|| _ = drops.fetch_add(1, SeqCst)));
        thread::scope(|scope| {
            for owner in [shared.clone(), shared] {
                scope.spawn(|| drop(owner));
            }
        });
        assert_eq!(drops.into_inner(), 1);
    }

    fn exactly_one_owner_gets_the_inner_value() {
        let mine = Arc::new(7);
        let theirs = mine.clone();
        let other = thread::spawn(|| Arc::into_inner(theirs));
        assert_eq!(Arc::into_inner(mine).xor(other.join().unwrap()), Some(7));
    }

    fn unwrapping_needs_the_only_strong_reference() {
        let first = Arc::new(String::from("x"));
        let (second, weak) = (first.clone(), Arc::downgrade(&first));
        let first = Arc::try_unwrap(first).unwrap_err();
        assert_eq!(Arc::unwrap_or_clone(second), "x");
        assert_eq!(Arc::try_unwrap(first).unwrap(), "x");
        assert!(weak.upgrade().is_none());
    }

    fn get_mut_needs_the_only_reference() {
        let mut strong = Arc::new(1);
        let weak = Arc::downgrade(&strong);
        assert_eq!(Arc::get_mut(&mut strong), None);
        drop(weak);
        assert_eq!(Arc::get_mut(&mut strong), Some(&mut 1));
    }

    fn make_mut_copies_only_what_is_shared() {
        let mut mine = Arc::new(1);
        let theirs = mine.clone();
        *Arc::make_mut(&mut mine) += 1;
        let address = Arc::as_ptr(&mine);
        *Arc::make_mut(&mut mine) += 1;
        assert_eq!((*mine, *theirs, Arc::as_ptr(&mine)), (3, 1, address));
        let weak = Arc::downgrade(&mine);
        *Arc::make_mut(&mut mine) += 1;
        assert_eq!((*mine, weak.upgrade()), (4, None));

        let mut text = Arc::<str>::from("ab");
        let original = text.clone();
        Arc::make_mut(&mut text).make_ascii_uppercase();
        assert_eq!((&*text, &*original), ("AB", "ab"));
    }

    fn map_keeps_only_an_unshared_allocation() {
        let alone = Arc::new(1u32);
        let address = Arc::as_ptr(&alone).addr();
        let mine = Arc::map(alone, |&old| -(old as i32));
        assert_eq!((*mine, Arc::as_ptr(&mine).addr()), (-1, address));

        let theirs = mine.clone();
        let other = thread::spawn(|| *Arc::map(theirs, |old| old * 2));
        let mine = Arc::map(mine, |old| old * 3);
        assert_eq!((*mine, other.join().unwrap()), (-3, -2));

        let weak = Arc::downgrade(&mine);
        let mine = Arc::map(mine, |old| old + *weak.upgrade().unwrap());
        assert_eq!((weak.upgrade(), &**Arc::map(mine, i32::to_string)), (None, "-6"));
    }

    fn a_panic_in_map_gives_up_the_reference() {
        let inner = Arc::new(());
        let outer = Arc::new(inner.clone());
        for outer in [outer.clone(), outer] {
            assert_eq!(panic_of(|| Arc::map(outer, |_| -> usize { panic!("midway") })), "midway");
        }
        assert_eq!(Arc::strong_count(&inner), 1);
    }

    fn a_shared_allocator_is_an_allocator() {
        let shared = Arc::new(System);
        let mut values = Vec::new_in(shared.clone());
        values.extend(0..100u8);
        values.reserve(1000);
        values.truncate(2);
        values.shrink_to_fit();
        assert_eq!((&*values, Arc::strong_count(&shared)), (&[0, 1][..], 2));

        let (small, large) = (Layout::new::<[u8; 2]>(), Layout::new::<[u8; 64]>());
        let block = shared.allocate_zeroed(small).unwrap();
        // SAFETY: each call is given the live block, and its layout.
        unsafe {
            let block = shared.grow_zeroed(block.cast(), small, large).unwrap();
            assert_eq!(block.cast::<[u8; 64]>().read(), [0; 64]);
            shared.deallocate(block.cast(), large);
        }
    }

    fn a_value_can_refer_to_itself() {
        struct Node(Weak<Node>);
        let node = Arc::new_cyclic(|me| {
            assert!(me.upgrade().is_none());
            Node(me.clone())
        });
        assert!(Arc::ptr_eq(&node.0.upgrade().unwrap(), &node));
        assert_eq!(panic_of(|| Arc::<u8>::new_cyclic(|_| panic!("half built"))), "half built");
    }

    fn raw_pointers_keep_their_reference() {
        let pointer = Arc::into_raw(Arc::new(7u8));
        // SAFETY: each call has a reference of its own to use up.
        unsafe {
            Arc::increment_strong_count(pointer);
            let shown = Arc::from_raw(pointer as *const dyn ToString);
            assert_eq!((shown.to_string(), Arc::strong_count(&shown)), ("7".into(), 2));
            let weak = Weak::from_raw(Arc::downgrade(&shown).into_raw());
            Arc::decrement_strong_count(pointer);
            assert_eq!(weak.strong_count(), 1);
        }
    }

    fn converts_like_a_box() {
        assert_eq!(*Arc::<[u8]>::from(vec![1, 2]), *Arc::<[u8]>::from_iter(1..=2));
        assert_eq!(*Arc::<[u8; 2]>::try_from(Arc::<[u8]>::from([1, 2])).unwrap(), [1, 2]);
        assert_eq!(*Arc::<[u8]>::from(Arc::<str>::from(Cow::Borrowed("a"))), *b"a");
        assert_eq!(*Arc::<Path>::from(Path::new("a")), *Path::new("a"));
        assert_eq!(Arc::<str>::default(), Arc::default());
        assert_eq!(*std::pin::Pin::<Arc<u8>>::default(), 0);
        assert_eq!(format!("{0} {0:?}", Arc::pin("a")), "a \"a\"");
        let any: Arc<dyn Any + Send + Sync> = Arc::from(Box::new(7u8) as Box<dyn Any + Send + Sync>);
        assert_eq!(*any.downcast::<u16>().unwrap_err().downcast::<u8>().unwrap(), 7);
        // SAFETY: zeros are valid integers.
        assert_eq!(*unsafe { Arc::<[u8]>::new_zeroed_slice(2).assume_init() }, [0, 0]);
        assert_eq!(size_of::<Option<Arc<u8>>>(), size_of::<usize>());
    }
}
