use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{process, thread};

use seqcask_io::{Context, Error, Result};
use ureq::Agent;
use ureq::config::RedirectAuthHeaders;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::failure::Failure;
use crate::public_name;
use crate::reply::Reply;

/// The longest that a server's `Retry-After` is obeyed.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// How to talk to a server.
#[derive(Clone)]
pub struct Options {
    /// How long the server may stay silent. 30 seconds by default.
    pub timeout: Duration,
    /// How often a request is repeated after a fault that may pass. 4 by default.
    pub retries: u32,
    /// The pause before the first repeat, which doubles each time. 250 ms by default.
    pub pause: Duration,
    /// How many requests one call makes at once. 16 by default.
    pub connections: usize,
    /// More headers for every request, such as `Authorization`.
    pub headers: Vec<(String, String)>,
}

impl Default for Options {
    fn default() -> Self {
        let (timeout, pause) = (Duration::from_secs(30), Duration::from_millis(250));
        Self { timeout, retries: 4, pause, connections: 16, headers: Vec::new() }
    }
}

/// Requests for one URL.
pub(crate) struct Client {
    pub(crate) name: String,
    pub(crate) options: Options,
    uri: Uri,
    /// With the process that made it: a forked child must not talk over its parent's connections.
    agent: Mutex<Option<(u32, Agent)>>,
}

impl Client {
    pub(crate) fn new(url: &str, options: Options) -> Result<Self> {
        let name = public_name(url);
        let uri = url.replace(' ', "%20").parse::<Uri>();
        let uri = uri.map_err(|_| Error::invalid("this is not a valid URL")).in_file(&name)?;
        if !matches!(uri.scheme_str(), Some("http" | "https")) {
            let cause = "only http and https URLs can be read; for a bucket, use a presigned URL";
            return Err(Error::unsupported(cause).in_file(name));
        }
        Ok(Self { name, options, uri, agent: Mutex::default() })
    }

    /// One request, for a range that is not empty or else for the whole file.
    pub(crate) fn get(&self, range: Option<Range<u64>>) -> Result<Reply, Failure> {
        let mut request = self.agent().get(&self.uri);
        for (name, value) in &self.options.headers {
            request = request.header(name, value);
        }
        if let Some(Range { start, end }) = range {
            request = request.header("range", format!("bytes={start}-{}", end - 1));
        }
        Reply::new(request.call()?)
    }

    /// Repeats `attempt` while it fails in ways that may pass.
    pub(crate) fn retrying<T>(&self, mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T> {
        let (mut pause, mut tries) = (self.options.pause, 0);
        let error = loop {
            tries += 1;
            match attempt() {
                Ok(value) => return Ok(value),
                Err(Failure::Passing { wait, .. }) if tries <= self.options.retries => {
                    thread::sleep(wait.max(pause).min(LONGEST_PAUSE));
                    pause = pause.saturating_mul(2);
                }
                Err(Failure::Passing { error, .. }) if tries > 1 => {
                    break Error::new(error.kind(), format_args!("{} ({tries} tries)", error.message()));
                }
                Err(Failure::Passing { error, .. } | Failure::Lasting(error)) => break error,
            }
        };
        Err(error.in_file(&self.name))
    }

    fn agent(&self) -> Agent {
        let mut slot = self.agent.lock().unwrap_or_else(PoisonError::into_inner);
        slot.take_if(|(owner, _)| *owner != process::id());
        slot.get_or_insert_with(|| (process::id(), self.new_agent())).1.clone()
    }

    fn new_agent(&self) -> Agent {
        let timeout = Some(self.options.timeout);
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds far quicker than aws-lc"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let config = Agent::config_builder()
            .user_agent(concat!("seqcask/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .http_status_as_error(false)
            .https_only(self.uri.scheme_str() == Some("https"))
            .tls_config(tls.build())
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .max_idle_connections(self.options.connections)
            .max_idle_connections_per_host(self.options.connections)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_recv_response(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout);
        // To a proxy, these names would mean its own machine.
        let is_local = matches!(self.uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
        if is_local { config.proxy(None) } else { config }.build().new_agent()
    }
}
