//! A server on loopback that serves one file under any path, and misbehaves on request. For tests only.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// What the server does with a request.
#[derive(Clone, Debug)]
pub enum Behaviour {
    /// Answers rightly.
    Serve,
    /// Sends the whole file, whatever the range.
    IgnoreRange,
    /// Hangs up after so many bytes of the body.
    BreakOff(usize),
    /// Sends at most so many bytes of the range, and says so.
    Shorten(usize),
    /// Sends the range one byte further on, and says so.
    Shift,
    /// Answers with another ETag.
    Change,
    /// Answers with this status.
    Status(u16),
    /// Redirects to this location.
    Redirect(String),
    /// Says nothing until the client hangs up.
    Stall,
}

/// A request that was received.
#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    /// The bytes of the file that were sent.
    pub sent: usize,
}

/// A running server. Its threads end with the process.
pub struct Server {
    port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// Serves `file`. `behave` gets the number of each request, from 0.
    pub fn start(file: Vec<u8>, behave: impl Fn(usize) -> Behaviour + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port is free");
        let port = listener.local_addr().expect("the listener is bound").port();
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let shared = Arc::new((file, behave, requests.clone()));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || converse(stream, &shared.0, &shared.1, &shared.2));
            }
        });
        Self { port, requests }
    }

    /// The URL of `path`, which has no leading slash.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }

    /// The requests so far.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().expect("no thread panicked").clone()
    }
}

fn converse(
    mut stream: TcpStream,
    file: &[u8],
    behave: &dyn Fn(usize) -> Behaviour,
    requests: &Mutex<Vec<Request>>,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream.try_clone()?);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if reader.read_line(&mut head)? == 0 {
                return Ok(());
            }
        }
        let mut requests = requests.lock().expect("no thread panicked");
        let behaviour = behave(requests.len());
        let (start, mut body) = answer(&head, file, &behaviour);
        let start = format!("HTTP/1.1 {start}\r\ncontent-length: {}\r\n\r\n", body.len());
        if let Behaviour::BreakOff(count) = behaviour {
            body = &body[..count.min(body.len())];
        }
        requests.push(Request { head, sent: body.len() });
        drop(requests);
        if !matches!(behaviour, Behaviour::Stall) {
            stream.write_all(&[start.as_bytes(), body].concat())?;
        }
        if matches!(behaviour, Behaviour::BreakOff(_)) {
            return Ok(());
        }
    }
}

/// The status with the headers, and the body.
fn answer<'a>(head: &str, file: &'a [u8], behaviour: &Behaviour) -> (String, &'a [u8]) {
    let range = head.lines().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
    let range =
        range.and_then(|(first, last)| Some((first.parse::<usize>().ok()?, last.parse::<usize>().ok()? + 1)));
    let tag = if matches!(behaviour, Behaviour::Change) { "etag: \"2\"" } else { "etag: \"1\"" };
    let (start, end) = match (behaviour, range) {
        (Behaviour::Status(status), _) => return (format!("{status} No"), &[]),
        (Behaviour::Redirect(location), _) => return (format!("302 Found\r\nlocation: {location}"), &[]),
        (Behaviour::IgnoreRange, _) | (_, None) => return (format!("200 OK\r\n{tag}"), file),
        (_, Some((start, _))) if start >= file.len() => return ("416 No".into(), &[]),
        (Behaviour::Shorten(count), Some((start, end))) => (start, end.min(start + count)),
        (Behaviour::Shift, Some((start, end))) => (start + 1, end + 1),
        (_, Some(range)) => range,
    };
    let (end, size) = (end.min(file.len()), file.len());
    (format!("206 Partial\r\n{tag}\r\ncontent-range: bytes {start}-{}/{size}", end - 1), &file[start..end])
}
