//! What the verbs fetch from nginx on loopback, by its access log.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use seqcask::fqxv::Archive;
use seqcask::pod5::{Reader, SignalFile};

use super::Bench;
use super::calls::Flowcell;
use super::growth::{growth_table, with};
use super::measure::table;
use super::short_reads::size;
use crate::tools::{fresh_folder, output};

struct Nginx {
    process: Child,
    port: u16,
    log: PathBuf,
}

impl Nginx {
    fn serve(root: &Path) -> Result<Self> {
        let (folder, port) = (fresh_folder("nginx")?, TcpListener::bind("127.0.0.1:0")?.local_addr()?.port());
        let temporary =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path tmp;"));
        let configuration = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}} http {{ {} log_format sizes $body_bytes_sent; \
             access_log access.log sizes; server {{ listen 127.0.0.1:{port}; root {root:?}; }} }}",
            temporary.concat()
        );
        fs::write(folder.join("nginx.conf"), configuration)?;
        let mut command = Command::new("nginx");
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(&folder);
        let nginx = Self {
            process: command.spawn().context("cannot run nginx")?,
            port,
            log: folder.join("access.log"),
        };
        let mut tries = (0..100).inspect(|_| std::thread::sleep(Duration::from_millis(50)));
        ensure!(tries.any(|_| TcpStream::connect(("127.0.0.1", port)).is_ok()), "nginx does not start");
        Ok(nginx)
    }

    fn url(&self, path: &Path) -> String {
        format!(
            "http://127.0.0.1:{}/{}?signature=0",
            self.port,
            path.file_name().unwrap_or_default().display()
        )
    }

    /// Runs the command on a file by URL and by path, and prints a row if both give the same.
    fn report(&self, bench: &Bench, words: &str, label: &str, path: &Path, note: &str) -> Result<()> {
        let name = path.file_name().unwrap_or_default().display();
        fs::write(&self.log, "")?;
        let remote = output(bench.seqcask(words).arg(self.url(path)))?;
        ensure!(
            words == "info" || remote == output(bench.seqcask(words).arg(path))?,
            "{words}: the outputs differ"
        );
        let sizes =
            fs::read_to_string(&self.log)?.lines().map(str::parse).collect::<Result<Vec<u64>, _>>()?;
        let (bytes, whole) = (sizes.iter().sum::<u64>(), size(path)?);
        let share = 100.0 * bytes as f64 / whole as f64;
        println!("| `{label}` | {name}, {whole} bytes{note} | {} | {bytes} | {share:.2}% |", sizes.len());
        Ok(())
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let (rna, mates) = (bench.three_sizes(bench.rna_pod5(1)?)?, bench.real_mates("hiseq2000")?);
    let (dna, cells) = (bench.dna_pod5()?, Flowcell::three_sizes(bench)?);
    let short = bench.input("hiseq2000-blocks.fqxv", |path| {
        output(bench.seqcask("compress --block-reads 20000 -o").arg(path).args(&mates)).map(drop)
    })?;
    let long = bench.input("with-reference.fqxv", |path| {
        Ok(fs::write(path, fs::read(bench.corpus.join("fqxv/long-seq2-frame-qual3-qual4.fqxv"))?)?)
    })?;
    if bench.prepare_only {
        return Ok(());
    }
    let nginx = Nginx::serve(&bench.folder)?;
    table("Bytes that nginx sent", "Verb | Input | Requests | Bytes | Share");
    for path in [&short, &long] {
        let archive = Archive::open_path(path)?;
        let note = format!(
            " ({} of names, {} row groups)",
            archive.stream_sizes()?.names,
            archive.index()?.blocks().len()
        );
        nginx.report(bench, "decompress --names", "decompress --names", path, &note)?;
    }
    nginx.report(bench, "decompress", "decompress", &short, "")?;
    for path in rna.iter().chain([&dna]) {
        let reader = Reader::open(path)?;
        let last = reader.read(reader.read_count() - 1)?.id.to_string();
        nginx.report(bench, &format!("signal --format raw --id {last}"), "signal --id LAST", path, "")?;
        nginx.report(bench, &format!("preview --id {last}"), "preview --id LAST", path, "")?;
        nginx.report(bench, "info", "info", path, "")?;
    }
    growth_table("By URL, beside the same by path");
    let archives = Vec::from_iter(cells.into_iter().map(|cell| cell.archive));
    for (words, inputs) in
        [("signal --format raw", &rna[..]), ("signal --sweep 9", &rna), ("decompress --names", &archives)]
    {
        bench
            .growth(&format!("`{words}`"), |input| with(bench.seqcask(words), [nginx.url(&inputs[input])]))?;
        bench.growth("*by path*", |input| with(bench.seqcask(words), [&inputs[input]]))?;
    }
    Ok(())
}
