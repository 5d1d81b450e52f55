//! The writes that a step need not try.
//!
//! Of two writes with the same value, a read takes only the older if that offers no more to acquire.
//! It then has every option and every race that the newer would have left it. This does not hold for
//! a read that is SeqCst or comes after a SeqCst fence, which the older write puts earlier in that order.
//!
//! A store of the value that is there already goes before an older write only if something could tell:
//! a later step on its atomic, or the SeqCst order.

use super::log::Log;
use super::waits::WINDOW;
use crate::engine::{Access, Op, Outcome, Scene, ThreadId};
use crate::memory::Candidate;
use std::sync::atomic::Ordering::SeqCst;

impl Log {
    /// Takes note of which stores' places the step of the last node shows to matter.
    #[inline]
    pub fn weigh_places(&mut self, scene: Scene<'_>, outcome: Outcome) {
        let [.., node] = &mut self.nodes[..] else { return };
        node.fits_anywhere = outcome.access == Access::Store
            && outcome.before == outcome.after
            && node.op.request.order != SeqCst
            && self.ages[node.ages.clone()].first() == Some(&0);
        self.has_seq_cst_fence |=
            outcome.access == Access::Local && scene.follows_seq_cst_fence(node.thread);
        if let Some(previous) = node.previous_on_object {
            self.nodes[previous].fits_anywhere = false;
        }
    }

    /// The value that would make `op` a repeat of a recent step of `thread`.
    pub fn old_value(&self, thread: ThreadId, op: &Op) -> Option<u64> {
        let mut recent = self.back_from(self.latest_on(op.object)).take(WINDOW).map(|it| it.1);
        recent
            .find(|it| it.thread == thread && std::ptr::eq(it.op.site, op.site))
            .map(|it| it.after)
    }

    /// Drops those of `writes`, newest first, that `thread`'s announced `op` need not read.
    pub fn thin_out(
        &mut self,
        scene: Scene<'_>,
        thread: ThreadId,
        op: &Op,
        writes: &mut Vec<Candidate>,
    ) {
        let is_free = op.request.failure != SeqCst && !scene.follows_seq_cst_fence(thread);
        let mut oldest = writes.len();
        for place in (0..writes.len()).rev() {
            let write = writes[place];
            let stands_in = |older: &Candidate| {
                older.value == write.value && scene.offers_no_more(thread, *older, write)
            };
            let only_reads = !op.request.writes_over(write.value);
            let is_needless = (only_reads && is_free && writes[oldest..].iter().any(stands_in))
                || (op.request.reads() && self.rules_out(scene, thread, op, write));
            if !is_needless {
                oldest -= 1;
                writes[oldest] = write;
            }
        }
        writes.drain(..oldest);
    }
}
