//! The same tests for this platform's code and for the portable code.

macro_rules! suite {
    () => {
        use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
        use std::{thread, time::Duration};

        const BRIEF: Option<Duration> = Some(Duration::from_millis(1));

        #[test]
        fn a_futex_sleeps_only_on_the_expected_value() {
            let word = AtomicU32::new(1);
            assert!(futex::wait(&word, 0, None));
            assert!(!futex::wait(&word, 1, BRIEF));
            assert_eq!(futex::wake(&word, usize::MAX), 0);
        }

        #[test]
        fn a_futex_counts_whom_it_wakes() {
            let word = AtomicU32::new(0);
            thread::scope(|scope| {
                scope.spawn(|| {
                    while word.load(SeqCst) == 0 {
                        futex::wait(&word, 0, Some(Duration::MAX));
                    }
                });
                while futex::wake(&word, 5) != 1 {
                    thread::yield_now();
                    assert_eq!(futex::wake(&word, 0), 0);
                }
                word.store(1, SeqCst);
                futex::wake(&word, 1);
            });
        }

        #[test]
        fn a_pipe_delivers_every_token_once() {
            let pipe = pipe::Pipe::new().unwrap();
            (0..512).for_each(|_| pipe.send());
            assert_eq!(pipe.receive(None), 512);
            assert_eq!(pipe.receive(BRIEF), 0);
            thread::scope(|scope| {
                scope.spawn(|| pipe.send());
                assert_eq!(pipe.receive(Some(Duration::MAX)), 1);
            });
        }
    };
}

#[cfg(target_os = "linux")]
#[path = "."]
mod portable {
    #[path = "futex_portable.rs"]
    mod futex;
    #[path = "pipe_portable.rs"]
    mod pipe;

    suite!();
}

use super::{futex, pipe};
suite!();
