//! Random numbers that replay, in the form of `rand` 0.8.

pub use rand::{Rng, RngCore};

/// A handle to the current thread's generator.
pub fn thread_rng() -> rngs::ThreadRng {
    rngs::ThreadRng::default()
}

/// Generators.
pub mod rngs {
    use crate::execution::{self, Randomness};
    use rand::{CryptoRng, Error, RngCore, SeedableRng};
    use rand_pcg::Pcg64Mcg;
    use std::cell::RefCell;

    replait::thread_local! {
        /// One for each thread, so that shrinking a schedule leaves each thread its numbers.
        static GENERATOR: RefCell<Pcg64Mcg> = RefCell::new(Pcg64Mcg::seed_from_u64(seed()));
    }

    fn seed() -> u64 {
        let thread = replait_compat::thread::expect_run("`thread_rng`") as u64;
        let chosen = match execution::randomness() {
            Randomness::Chosen => replait::choose(u32::MAX as usize) as u64,
            Randomness::Fixed => 0,
            Randomness::Refused => {
                panic!("requested random data from DFS scheduler with allow_random_data = false")
            }
        };
        thread << 32 | chosen
    }

    fn draw<T>(from: impl FnOnce(&mut Pcg64Mcg) -> T) -> T {
        execution::note_draw();
        GENERATOR.with_borrow_mut(from)
    }

    /// A handle to the current thread's generator.
    #[derive(Clone, Debug, Default)]
    #[non_exhaustive]
    pub struct ThreadRng {}

    impl RngCore for ThreadRng {
        fn next_u32(&mut self) -> u32 {
            draw(RngCore::next_u32)
        }

        fn next_u64(&mut self) -> u64 {
            draw(RngCore::next_u64)
        }

        fn fill_bytes(&mut self, bytes: &mut [u8]) {
            draw(|generator| generator.fill_bytes(bytes));
        }

        fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
            draw(|generator| generator.try_fill_bytes(bytes))
        }
    }

    /// Not true, but code that is written for `rand`'s own `ThreadRng` may ask for it.
    impl CryptoRng for ThreadRng {}
}
