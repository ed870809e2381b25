//! The command as a process: signals, inputs that shrink, completions and the man page.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use seqcask::signal::{File, Unit};

use crate::support::{Sandbox, fixture};

/// Starts a job that waits for its input, and sends it a signal once its output is staged.
fn interrupt(sandbox: &Sandbox, prelude: &str, signal: &str) -> Child {
    let script = format!("ulimit -c 0; {prelude} exec \"$0\" compress - -o reads.fqxv");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).arg(sandbox.command("").get_program()).current_dir(sandbox.path(""));
    let mut child = shell.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    while sandbox.list(".").is_empty() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    child
}

#[test]
fn a_fatal_signal_leaves_no_partial_output() {
    for (signal, number) in [("ABRT", 6), ("TERM", 15), ("XCPU", 24)] {
        let sandbox = Sandbox::new();
        let mut child = interrupt(&sandbox, "", signal);
        let _open = child.stdin.take();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert!(sandbox.list(".").is_empty(), "{signal}");
    }
}

#[test]
fn a_signal_that_the_caller_ignores_stays_ignored() {
    let sandbox = Sandbox::new();
    let mut child = interrupt(&sandbox, "trap '' HUP;", "HUP");
    child.stdin.take().unwrap().write_all(b"@r\nA\n+\nI\n").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(sandbox.ok("decompress reads.fqxv").text(), "@r\nA\n+\nI\n");
}

#[test]
fn signal_files_that_shrink_once_open_give_an_error() {
    for name in ["pod5/generation-7.pod5", "fast5/multi.fast5"] {
        let sandbox = Sandbox::new();
        sandbox.write("file", std::fs::read(fixture(name)).unwrap());
        let file = File::open(sandbox.path("file")).unwrap();
        std::fs::File::options().write(true).open(sandbox.path("file")).unwrap().set_len(3000).unwrap();
        let error = file.scan().for_each_batch(Unit::Raw, |_| Ok(())).unwrap_err();
        assert!(error.to_string().contains("shrank"), "{error}");
    }
}

#[test]
fn completions_and_the_man_page_know_every_verb() {
    let sandbox = Sandbox::new();
    let (help, page) = (sandbox.ok("--help"), sandbox.ok("man"));
    let listed = help.text().lines().skip_while(|line| *line != "Commands:").skip(1);
    let verbs = Vec::from_iter(
        listed.map_while(|line| line.split_whitespace().next()).filter(|verb| *verb != "help"),
    );
    assert!(verbs.contains(&"decompress") && page.text().contains(r"\-\-mate\-style"));
    for verb in verbs {
        assert!(page.text().contains(&format!(".SH \"SEQCASK {}\"", verb.to_uppercase())), "{verb}");
    }
    sandbox.write("script", sandbox.ok("completions bash").stdout);
    let complete = "source ./script; COMP_WORDS=(seqcask decompress --mate); COMP_CWORD=2; \
                    _seqcask seqcask --mate decompress; echo $COMPREPLY";
    let offered = Command::new("bash").args(["-c", complete]).current_dir(sandbox.path("")).output().unwrap();
    assert_eq!(offered.stdout, b"--mate-style\n");
}
