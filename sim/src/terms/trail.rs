use super::{Recycled, StepId};

/// What steps have overwritten in a table, so that they can be taken back.
#[derive(Default)]
pub struct Trail<T>(Recycled<Saved<T>>);

#[derive(Default)]
struct Saved<T> {
    step: StepId,
    slot: usize,
    value: T,
}

impl<T: Default> Trail<T> {
    /// A place for what `step` is about to overwrite in `slot`.
    #[inline(always)]
    pub fn save(&mut self, step: StepId, slot: usize) -> &mut T {
        let saved = self.0.grow();
        (saved.step, saved.slot) = (step, slot);
        &mut saved.value
    }

    /// Hands `restore` all that was saved after step `kept`, latest first.
    #[inline(always)]
    pub fn undo(&mut self, kept: StepId, mut restore: impl FnMut(usize, &mut T)) {
        while let Some(saved) = self.0.last_mut().filter(|saved| saved.step > kept) {
            restore(saved.slot, &mut saved.value);
            self.0.truncate(self.0.len() - 1);
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.0.get(index).map(|saved| &saved.value)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
