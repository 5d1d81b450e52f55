//! The sample programs get their verdicts from `check`.

#[path = "../../corpus/cases/mod.rs"]
mod cases;
#[path = "../../corpus/mod.rs"]
mod corpus;

mod bugs;
mod correct;
mod verdicts;

use replait as rt;
