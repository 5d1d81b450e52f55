//! The report on a terminal, which util-linux's `script` provides.

use crate::child;
use crate::programs::lost_update;

#[test]
fn colour_is_for_terminals_that_have_not_declined_it() {
    if child::role().is_some() {
        replait::check(lost_update);
    }
    let piped = child::run(&mut child::command("test"));
    assert!(piped.output.contains("lost an update") && !piped.output.contains('\x1b'));
    let is_coloured = |no_color| {
        let test = child::command("test");
        let mut terminal = std::process::Command::new("script");
        terminal.args(["-qc", r#""$PROGRAM" --exact "$TEST""#, "/dev/null"]);
        terminal.env("PROGRAM", test.get_program()).env("TEST", test.get_args().last().unwrap());
        terminal.envs([("CHILD_ROLE", "test"), ("TERM", "xterm"), ("NO_COLOR", no_color)]);
        let output = child::run(&mut terminal).output;
        assert!(output.contains("lost an update"), "{output}");
        output.contains("\x1b[1;31mpanic")
    };
    assert!(is_coloured("") && !is_coloured("1"));
}
