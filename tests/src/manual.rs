//! Compiles every Rust sample in the manual as a doctest.

macro_rules! pages {
    ($($name:ident = $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        struct $name;
    )*};
}

pages! {
    Readme = "README.md",
    Async = "docs/async.md",
    Faults = "docs/faults.md",
    Futures = "docs/futures.md",
    Inputs = "docs/inputs.md",
    Memory = "docs/memory.md",
    Pool = "docs/pool.md",
    Prove = "docs/prove.md",
    Reports = "docs/reports.md",
    Search = "docs/search.md",
    Std = "docs/std.md",
}
