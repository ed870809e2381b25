//! The verbs over HTTP.

use std::fs;

use seqcask::fqxv::Archive;
use seqcask::remote::test_server::{Behaviour, Server};

use crate::simulated::{assert_holds, id};
use crate::support::{Sandbox, fixture};

#[test]
fn a_url_gives_what_its_file_gives_and_its_query_is_never_shown() {
    let sandbox = Sandbox::new();
    let server = Server::start(fs::read(fixture("pod5/generation-7.pod5")).unwrap(), |_| Behaviour::Serve);
    let (public, local) = (server.url("generation-7.pod5"), fixture("pod5/generation-7.pod5"));
    let url = format!("{public}?signature=SECRET/x.pod5");
    for verb in
        ["info --json", "view", "verify", "preview --sweep 2", "export", &format!("signal --id {}", id(7))]
    {
        let (remote, expected) =
            (sandbox.ok(&format!("{verb} {url}")), sandbox.ok(&format!("{verb} @pod5/generation-7.pod5")));
        assert_eq!(remote.text(), expected.text().replace(local.to_str().unwrap(), &public), "{verb}");
    }
    for arguments in [
        format!("decompress {url} {url}"),
        format!("decompress -Z {url}"),
        format!("signal {url} --ids {url}"),
    ] {
        let ran = sandbox.run(&arguments);
        assert!(
            ran.status != Some(0) && ran.stderr.contains(&public) && !ran.stderr.contains("SECRET"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn an_archive_streams_in_one_request_and_its_names_cost_one_for_each_block() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(8);
    let mut record = |number| {
        let bases = String::from_iter((0..200).filter_map(|_| random.choice(['A', 'C', 'G', 'T'])));
        format!("@r{number}\n{bases}\n+\n{bases}\n")
    };
    sandbox.write("reads.fastq", String::from_iter((0..2000).map(&mut record)));
    sandbox.ok("compress reads.fastq --block-reads 500 -o reads.fqxv");

    let server = Server::start(sandbox.read("reads.fqxv"), |_| Behaviour::IgnoreRange);
    assert!(sandbox.ok(&format!("decompress {}", server.url("a"))).stdout == sandbox.read("reads.fastq"));
    assert_eq!(server.requests().len(), 1);

    let server = Server::start(sandbox.read("reads.fqxv"), |_| Behaviour::Serve);
    assert_eq!(
        sandbox.ok(&format!("decompress --names {}", server.url("a"))).text().lines().nth(1999),
        Some("r1999")
    );
    let names =
        Archive::open_path(sandbox.path("reads.fqxv")).unwrap().stream_sizes().unwrap().names as usize;
    assert!(server.requests().len() <= 4 + 3);
    assert!(server.requests().iter().map(|request| request.sent).sum::<usize>() <= names + 2 * 4096 + 4 * 64);
}

#[test]
fn a_file_that_changes_midway_leaves_no_output() {
    let sandbox = Sandbox::new();
    let behave = |number| if number < 4 { Behaviour::Serve } else { Behaviour::Change };
    let server = Server::start(fs::read(fixture("pod5/uncompressed.pod5")).unwrap(), behave);
    sandbox.ends(1, "the file changed", &format!("signal {} -o out.raw", server.url("a")));
    assert_eq!(sandbox.list("."), [""; 0]);
}

#[test]
fn no_verb_puts_a_query_into_a_message_or_a_file_name() {
    let sandbox = Sandbox::new();
    let serve = |name| Server::start(fs::read(fixture(name)).unwrap(), |_| Behaviour::Serve);
    let (pod5, fast5) = (serve("pod5/generation-7.pod5"), serve("fast5/multi.fast5"));
    let (pod5, fast5) = (pod5.url("a.pod5?key=SECRET"), fast5.url("b.fast5?key=SECRET"));
    sandbox.ok(&format!("filter {pod5} --ids @calls/calls.bam -o filtered.pod5"));
    assert_holds(&sandbox.path("filtered.pod5"), [0, 3, 5, 7]);
    assert_eq!(sandbox.ok(&format!("export {fast5}")).stdout, sandbox.ok("export @fast5/multi.fast5").stdout);
    for arguments in [
        format!("repack {pod5} -o ."),
        format!("recover {pod5}"),
        format!("convert {fast5} -o ."),
        format!("convert {fast5} -O . -o ."),
        format!("compress {pod5}"),
        format!("compress {pod5} -o x.fqxv"),
        format!("subset {pod5} --csv {pod5}"),
        format!("verify {pod5} --against {fast5}"),
        format!("view {pod5} -o {pod5}"),
    ] {
        let ran = sandbox.run(&arguments);
        let shown = format!("{} {} {:?}", ran.text(), ran.stderr, sandbox.list("."));
        assert!(!shown.contains("SECRET"), "{arguments}: {shown}");
    }
}
