//! Promises, combinators and strands.
