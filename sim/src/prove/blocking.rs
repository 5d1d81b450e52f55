//! A thread that blocks is switched out for free. So under a bound it is worth holding back the
//! steps that let a blocking one go, until its thread has come as far as it can.

use super::log::Log;
use super::node::{Class, Fate, Index, Node};
use super::races::{Later, conflicts, could_precede};
use crate::engine::{Access, Op, Scene, ThreadId};

/// Opens the branches on which `later` blocks.
pub fn want_blocking(log: &mut Log, scene: Scene<'_>, later: &Later<'_>) {
    let &[_, .., arrival] = &log.lanes[later.thread.index()].steps[..] else { return };
    let Node { op: Op { site, .. }, time, access, .. } = log.nodes[arrival];
    if access == Access::Hint {
        return;
    }
    let is_open =
        |node: &Node| node.time == time && !(node.class == Class::Write && later.follows(node));
    let waker = later.source.filter(|_| later.class == Class::Apart).map(|it| (it, &log.nodes[it]));
    let previous = later.previous.filter(|_| later.class != Class::Apart);
    let rivals = conflicts(log, previous, later.class).chain(waker).take_while(|it| is_open(it.1));
    let openers = rivals.filter(|&(index, node)| {
        index < arrival && !later.follows(node) && !could_precede(later, node)
    });
    for index in Vec::from_iter(openers.map(|it| it.0)) {
        let node = &log.nodes[index];
        // A thread's end is a free switch by itself.
        let is_worthwhile = node.defer.allowed
            && node.access != Access::Exit
            && later.op.action.until.heeds(node.before ^ node.after)
            && !(log.like_loom && log.nodes[index - 1].is_undone_by(&node.op))
            && (!node.preempts || could_save_preemption(log, scene, index, later.thread));
        let stretch = node.stretch;
        if node.previous_on_object.is_none_or(|previous| previous < stretch) {
            log.nodes[stretch].defer_until(site);
        }
        if is_worthwhile {
            log.nodes[index].defer_until(site);
        }
    }
}

/// A preemption before `opener`, which stops `blocker` for free, gains only by standing for two.
/// The first of those is within the bound, so the search comes to a run that has it. It is of
/// another thread than `blocker`, and either has served its end or leaves a third thread to do so.
fn could_save_preemption(log: &Log, scene: Scene<'_>, opener: Index, blocker: ThreadId) -> bool {
    let own = log.nodes[opener].thread;
    let has_third = scene.runnable().iter().any(|thread| thread != own && thread != blocker);
    let could_stand_for = |index: Index| {
        let Node { thread, fate, .. } = log.nodes[index];
        let is_pending = || {
            log.postponement(log.lanes[own.index()].hold, Index::MAX) == Some(index)
                && !log.has_met_conflict(scene, index)
        };
        thread != blocker && (has_third || fate != Fate::Postponed || !is_pending())
    };
    log.preempted_since(opener).any(could_stand_for)
}
