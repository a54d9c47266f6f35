//! Child processes that have a time limit, capped output and none of our credentials.

use std::{
    collections::VecDeque,
    env,
    io::{self, Read, Write},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

use crate::limits::MAX_OUTPUT_BYTES;

const PRIVATE_PREFIXES: [&str; 3] = ["SCRATCH_", "ASSIM", "GREENFLAG_"];

pub struct Outcome {
    /// `None` if it was stopped. Death by a signal is the signal's number negated, as in Python.
    pub code: Option<i32>,
    pub output: String,
    pub errors: String,
}

/// Runs `command` until it ends, `limit` passes or `is_cancelled` says so, and then ends all that it started.
pub fn run(mut command: Command, input: &str, limit: Duration, is_cancelled: impl Fn() -> bool) -> io::Result<Outcome> {
    for (name, _) in env::vars_os() {
        if PRIVATE_PREFIXES.iter().any(|prefix| name.to_string_lossy().to_uppercase().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    // Unbuffered, so that what was printed before a timeout is not lost with the process.
    command.envs([("PYTHONUNBUFFERED", "1"), ("PYTHONIOENCODING", "utf-8"), ("PYTHONDONTWRITEBYTECODE", "1")]);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (mut stdin, input) = (child.stdin.take().expect("piped"), input.to_owned());
    thread::spawn(move || stdin.write_all(input.as_bytes()));
    let (reading, all_read) = mpsc::channel::<()>();
    let output = capture(child.stdout.take().expect("piped"), reading.clone());
    let errors = capture(child.stderr.take().expect("piped"), reading);

    let started = Instant::now();
    let ended = loop {
        match child.try_wait() {
            Ok(None) if started.elapsed() < limit && !is_cancelled() => thread::sleep(Duration::from_millis(2)),
            ended => break ended,
        }
    };
    end_group(&child);
    child.wait()?;
    // A process that left the group may hold the pipes open for good.
    let _ = all_read.recv_timeout(Duration::from_millis(500));
    let text = |stream: &Mutex<Captured>| stream.lock().expect("readers do not panic").text();
    Ok(Outcome { code: ended?.map(exit_code), output: text(&output), errors: text(&errors) })
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn end_group(child: &Child) {
    // SAFETY: `killpg` touches no memory. The child leads its own group, whose id is not reused while it has members.
    unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
}

#[cfg(windows)]
fn end_group(child: &Child) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
}

fn exit_code(status: std::process::ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return -signal;
    }
    status.code().unwrap_or(-1)
}

/// The start and the end of a stream.
#[derive(Default)]
struct Captured {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Captured {
    fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(MAX_OUTPUT_BYTES / 2 - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(MAX_OUTPUT_BYTES / 2);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    fn text(&self) -> String {
        let mut bytes = self.head.clone();
        if self.dropped > 0 {
            bytes.extend(format!("\n[{} bytes left out]\n", self.dropped).bytes());
        }
        bytes.extend(&self.tail);
        String::from_utf8_lossy(&bytes).replace("\r\n", "\n").trim_end().to_owned()
    }
}

/// Reads on a thread, which drops `reading` at the end of the stream.
fn capture(mut stream: impl Read + Send + 'static, reading: mpsc::Sender<()>) -> Arc<Mutex<Captured>> {
    let captured = Arc::new(Mutex::new(Captured::default()));
    let shared = captured.clone();
    thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(count @ 1..) = stream.read(&mut buffer) {
            shared.lock().expect("readers do not panic").push(&buffer[..count]);
        }
        drop(reading);
    });
    captured
}
