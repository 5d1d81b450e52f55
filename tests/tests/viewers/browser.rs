//! The timeline page in headless Chromium, or in the browser that `CHROMIUM` names.

use crate::programs::{self, failure};
use replait::sync::Mutex;
use replait::{Failure, thread};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// Opens the page in a browser, runs `action`, and returns the value that `question` then has.
fn ask_browser(failure: &Failure, action: &str, question: &str) -> String {
    let page = failure.page().unwrap();
    let name = page.file_name().unwrap();
    let probed = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let probe = format!(
        "<script>const all = (what) => [...document.querySelectorAll(what)];
         const visible = (what) => all(what).filter((it) => it.checkVisibility()).length;
         {action}; setTimeout(() => (document.body.textContent = `ANSWER ${{{question}}} END`), 500)</script>"
    );
    fs::write(&probed, fs::read_to_string(page).unwrap() + &probe).unwrap();
    let mut browser = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    browser.args(["--disable-background-networking", "--disable-component-update"]);
    // Chromium refuses to start its sandbox as root.
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", probed.with_extension("profile").display()));
    let output = browser.args(["--virtual-time-budget=5000", "--dump-dom"]).arg(probed).output();
    let document = String::from_utf8(output.expect("set CHROMIUM to a browser").stdout).unwrap();
    let (_, answer) = document.split_once("<body>ANSWER ").expect("the page's script did not run");
    answer.split_once(" END").unwrap().0.to_owned()
}

#[test]
fn it_opens_a_fold_and_keeps_markup_as_text() {
    let answer = ask_browser(
        &failure(programs::marked_up),
        "const before = visible('.row'); all('details:not(.minor) summary')[0].click()",
        "[visible('.row') - before, all('nav b')[1].textContent === '<' + 'script>', all('img').length, all('script').length]",
    );
    assert_eq!(answer, "48,true,0,2");
}

#[test]
fn it_draws_reads_and_wait_cycles() {
    let reads = "[all('#arrows .ReadFrom').length, all('#arrows .Missed').length]";
    assert_eq!(ask_browser(&failure(programs::relaxed_publication), "", reads), "1,1");
    let waits = "[all('#arrows .WaitsFor').length, all('#cycle path').length]";
    assert_eq!(ask_browser(&failure(programs::opposite_transfers), "", waits), "2,2");
}

#[test]
fn it_unfolds_20_threads_and_10_000_steps() {
    let failure = failure(|| {
        let count = Mutex::new(0);
        let work = || {
            for _ in 0..180 {
                *count.lock().unwrap() += 1;
                thread::yield_now();
            }
        };
        thread::scope(|scope| (1..20).for_each(|_| _ = scope.spawn(work)));
        work();
        assert!(*count.lock().unwrap() == 0, "they all counted");
    });
    let question = "[all('nav b').length, visible('.row') > 10000]";
    assert_eq!(ask_browser(&failure, "all('#unfold')[0].click()", question), "20,true");
}
