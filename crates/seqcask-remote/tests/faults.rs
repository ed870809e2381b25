//! A server that misbehaves gives the right bytes or a clear error, never wrong bytes.

use std::io::Read;
use std::time::Duration;

use seqcask_io::{Gather, Result, Source};
use seqcask_remote::test_server::{Behaviour, Server};
use seqcask_remote::{Download, HttpSource, Options};

fn file() -> Vec<u8> {
    Vec::from_iter((0..1_000_000u32).map(|index| (index % 251) as u8))
}

fn options() -> Options {
    Options { pause: Duration::from_millis(1), ..Options::default() }
}

/// Follows the script, and then repeats its last step.
fn scripted(script: &[Behaviour]) -> Server {
    let script = script.to_vec();
    Server::start(file(), move |number| script[number.min(script.len() - 1)].clone())
}

fn secret_url(server: &Server) -> String {
    server.url("run.pod5?signature=SECRET").replace("://", "://me:SECRET@")
}

fn read_range(server: &Server, options: Options) -> Result<Vec<u8>> {
    HttpSource::open(&secret_url(server), options)?.read_vec(4000..9000)
}

fn download(server: &Server) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Download::open(&secret_url(server), options())?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[test]
fn faults_that_pass_give_the_right_bytes() {
    use Behaviour::*;
    for script in [
        &[Serve][..],
        &[Status(503), Status(429), Serve, Status(500), Serve],
        &[BreakOff(10), Serve, BreakOff(700), BreakOff(0), Serve],
        &[Serve, Shorten(300)],
        &[Redirect("/moved?other=SECRET".into()), Serve, Redirect("/moved".into()), Serve],
    ] {
        assert_eq!(read_range(&scripted(script), options()).unwrap(), file()[4000..9000], "{script:?}");
        assert!(download(&scripted(script)).unwrap() == file(), "{script:?}");
    }
}

#[test]
fn faults_that_last_are_named_without_the_secret_after_a_bounded_number_of_requests() {
    use Behaviour::*;
    for (script, cause, requests) in [
        (&[IgnoreRange][..], "ignores range requests", 1),
        (&[Serve, IgnoreRange], "ignores range requests", 2),
        (&[Serve, Change], "the file changed", 2),
        (&[Serve, Status(416)], "the file changed", 2),
        (&[Serve, Shift], "other bytes", 2),
        (&[Serve, BreakOff(1)], "ends early (5 tries)", 6),
        (&[Status(503)], "503 Service Unavailable (5 tries)", 5),
        (&[Status(403)], "403 Forbidden", 1),
        (&[Status(404)], "404 Not Found", 1),
        (&[Redirect("/again?key=SECRET".into())], "too many redirects", 11),
        (&[Redirect("ftp://127.0.0.1/?key=SECRET".into())], "malformed", 1),
    ] {
        let server = scripted(script);
        let message = read_range(&server, options()).unwrap_err().to_string();
        assert!(message.starts_with(&server.url("run.pod5: ")) && message.contains(cause), "{message}");
        assert!(!message.contains("SECRET"), "{message}");
        assert_eq!(server.requests().len(), requests, "{script:?}");
    }
}

#[test]
fn a_silent_server_times_out() {
    let options = Options { timeout: Duration::from_millis(50), retries: 1, ..options() };
    let error = read_range(&scripted(&[Behaviour::Stall]), options).unwrap_err();
    assert_eq!(error.message(), "the server does not answer (2 tries)");
}

#[test]
fn a_download_needs_no_ranges_and_never_joins_two_versions() {
    use Behaviour::*;
    let server = scripted(&[IgnoreRange]);
    assert!(download(&server).unwrap() == file());
    assert_eq!(server.requests().len(), 1);
    for (second, cause) in [(Change, "the file changed"), (IgnoreRange, "cannot resume")] {
        assert!(download(&scripted(&[BreakOff(5000), second])).unwrap_err().message().contains(cause));
    }
}

#[test]
fn near_ranges_share_a_request_and_far_ones_do_not() {
    let server = scripted(&[Behaviour::Serve]);
    let source = HttpSource::open(&secret_url(&server), options()).unwrap();
    let ranges = [900_000..900_010, 0..8, 200_000..200_100, 201_000..201_100, 500_000..500_001];
    let file = file();
    let expected = ranges.clone().map(|range| &file[range.start as usize..range.end as usize]);
    assert!(Gather::default().fetch(&source, ranges).unwrap().eq(expected));
    let mut sizes = Vec::from_iter(server.requests().iter().map(|request| request.sent));
    sizes.sort_unstable();
    assert_eq!(sizes, [1, 10, 1100, 4096]);
    let head = &server.requests()[0].head;
    assert!(head.contains("/run.pod5?signature=SECRET") && head.contains("Basic bWU6U0VDUkVU"), "{head}");
}

#[test]
fn an_empty_file_opens() {
    let server = Server::start(Vec::new(), |_| Behaviour::Serve);
    assert_eq!(HttpSource::open(&server.url("empty"), options()).unwrap().size(), 0);
}
