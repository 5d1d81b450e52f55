//! Which objects, groups and contexts the current thread is running code for. It is how a wait
//! for oneself is told apart from any other.

use std::cell::RefCell;

replait::thread_local! {
    static PLACES: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// The thread is inside a place until this is dropped.
pub(crate) struct Inside(usize);

// While a thread's locals are being destroyed it counts as inside nothing.

pub(crate) fn enter<T>(place: &T) -> Inside {
    _ = PLACES.try_with(|places| places.borrow_mut().push(address(place)));
    Inside(address(place))
}

pub(crate) fn is_inside<T>(place: &T) -> bool {
    PLACES.try_with(|places| places.borrow().contains(&address(place))).unwrap_or(false)
}

impl Drop for Inside {
    fn drop(&mut self) {
        _ = PLACES.try_with(|places| {
            let mut places = places.borrow_mut();
            let index = places.iter().rposition(|&place| place == self.0);
            index.map(|index| places.remove(index))
        });
    }
}

fn address<T>(place: &T) -> usize {
    std::ptr::from_ref(place).addr()
}
