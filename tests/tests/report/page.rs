//! The timeline page as a file. `viewers` has it in a browser.

use crate::programs::{failure, marked_up};
use std::fs;
use std::path::Path;

#[test]
fn the_report_names_one_self_contained_file_under_the_target_folder() {
    let failure = failure(marked_up);
    let path = failure.page().unwrap();
    assert!(failure.to_string().contains(path.to_str().unwrap()));
    assert!(path.starts_with(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()));
    let html = fs::read_to_string(path).unwrap();
    assert!(!html.contains("://") && !html.contains("<img"));
    assert_eq!(html.matches("<script>").count(), 1);
    assert!(html.contains("count.fetch_add(1, SeqCst)"), "the source line is missing");
}

#[test]
fn the_report_prints_although_the_page_cannot_be_written() {
    let find = || failure(|| panic!("with no room for a page"));
    let path = find().page().unwrap().to_owned();
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    let (blocked, report) = Some(find()).map(|it| (it.page().is_none(), it.to_string())).unwrap();
    fs::remove_dir(&path).unwrap();
    assert!(blocked && report.contains("SEED=") && !report.contains("timeline:"), "{report}");
}
