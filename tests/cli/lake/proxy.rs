//! Stands between Pintail and the tests' PostgreSQL server, and breaks connections on demand.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use crate::site::Site;

/// Every commit of DuckLake's sends the first, and then the second.
const CHANGES: &[u8] = b"ducklake_snapshot_changes VALUES";
const COMMIT: &[u8] = b"Q\0\0\0\x0bCOMMIT\0";

/// A job's last act, after which it has ended whatever becomes of its process.
const FAREWELL: &[u8] = b"AND run = ";

/// What becomes of a COMMIT.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    /// It takes effect, and its connection is cut before the answer.
    AnswerLost,
    /// It takes effect, and then every connection is cut.
    AllCut,
    /// It takes effect, and the answer never comes.
    Silence,
    /// Its sender is cut off, and the server gets it only with `deliver`.
    Delayed,
}

pub struct Proxy {
    address: String,
    port: u16,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    sockets: Mutex<Vec<TcpStream>>,
    /// With the number of commits that pass before it.
    plan: Mutex<Option<(Mishap, usize)>>,
    has_struck: AtomicBool,
    requests: AtomicUsize,
    /// Whether the job may end, once that is settled.
    may_end: OnceLock<bool>,
    delayed: Mutex<Option<TcpStream>>,
    is_closed: AtomicBool,
}

impl Proxy {
    pub fn new(site: &Site) -> Self {
        let address = site.lake.as_ref().unwrap().address();
        let value = |key: &str| address.split([' ', ':']).find_map(|it| it.strip_prefix(key));
        let server = format!("{}:{}", value("host=").unwrap(), value("port=").unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, shared) = (listener.local_addr().unwrap().port(), Arc::<Shared>::default());
        let state = Arc::clone(&shared);
        thread::spawn(move || {
            let clients = listener.incoming().flatten();
            for client in clients.take_while(|_| !state.is_closed.load(Ordering::SeqCst)) {
                state.join(client, TcpStream::connect(&server).unwrap());
            }
        });
        let address = format!("{address} host=127.0.0.1 port={port} sslmode=disable");
        Self { address, port, shared }
    }

    /// Like `Site::command`, by way of the proxy.
    pub fn command(&self, site: &Site, arguments: &[&str]) -> Command {
        let mut command = site.command(arguments);
        command.env("PINTAIL_DB", &self.address);
        command
    }

    /// It befalls one commit, after `passing` others.
    pub fn plan(&self, mishap: Mishap, passing: usize) {
        self.shared.has_struck.store(false, Ordering::SeqCst);
        *self.shared.plan.lock().unwrap() = Some((mishap, passing));
    }

    pub fn has_struck(&self) -> bool {
        self.shared.has_struck.load(Ordering::SeqCst)
    }

    /// How many messages the server has been sent.
    pub fn requests(&self) -> usize {
        self.shared.requests.load(Ordering::SeqCst)
    }

    /// Keeps a job from its last act. False if it is too late for that.
    pub fn forbid_ending(&self) -> bool {
        !self.shared.may_end.get_or_init(|| false)
    }

    /// Sends the delayed COMMIT, and returns once the server has dealt with it.
    pub fn deliver(&self) {
        let mut server = self.shared.delayed.lock().unwrap().take().unwrap();
        server.write_all(COMMIT).unwrap();
        server.shutdown(Shutdown::Write).unwrap();
        server.read_to_end(&mut Vec::new()).unwrap();
    }

    /// New connections can still be made.
    pub fn cut(&self) {
        self.shared.cut();
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
        self.cut();
    }
}

impl Shared {
    fn join(self: &Arc<Self>, client: TcpStream, server: TcpStream) {
        let copy = |socket: &TcpStream| socket.try_clone().unwrap();
        for socket in [&client, &server] {
            socket.set_nodelay(true).unwrap();
            self.sockets.lock().unwrap().push(copy(socket));
        }
        let struck = Arc::<Mutex<Option<Mishap>>>::default();
        let answers = (Arc::clone(self), copy(&server), copy(&client), Arc::clone(&struck));
        thread::spawn(move || answers.0.pass_answers(answers.1, answers.2, &answers.3));
        let shared = Arc::clone(self);
        thread::spawn(move || shared.pass_requests(client, server, &struck));
    }

    fn pass_requests(
        &self,
        mut client: TcpStream,
        mut server: TcpStream,
        struck: &Mutex<Option<Mishap>>,
    ) {
        let (mut buffer, mut has_changes) = (vec![0; 1 << 20], false);
        while let Ok(length @ 1..) = client.read(&mut buffer) {
            let bytes = &buffer[..length];
            self.requests.fetch_add(1, Ordering::SeqCst);
            let holds = |words: &[u8]| bytes.windows(words.len()).any(|part| part == words);
            if holds(FAREWELL) && !self.may_end.get_or_init(|| true) {
                continue;
            }
            has_changes |= holds(CHANGES);
            if bytes == COMMIT && std::mem::take(&mut has_changes) {
                let mishap = self.next_mishap();
                *struck.lock().unwrap() = mishap;
                if mishap == Some(Mishap::Delayed) {
                    *self.delayed.lock().unwrap() = Some(server);
                    self.has_struck.store(true, Ordering::SeqCst);
                    return close(&client);
                }
            }
            // A batch that the server has refused is rolled back.
            has_changes &= !bytes.ends_with(b"ROLLBACK\0");
            if server.write_all(bytes).is_err() {
                break;
            }
        }
        close(&server);
    }

    fn pass_answers(
        &self,
        mut server: TcpStream,
        mut client: TcpStream,
        struck: &Mutex<Option<Mishap>>,
    ) {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = server.read(&mut buffer) {
            let mishap = *struck.lock().unwrap();
            self.has_struck.fetch_or(mishap.is_some(), Ordering::SeqCst);
            match mishap {
                None if client.write_all(&buffer[..length]).is_ok() => {}
                Some(Mishap::Silence | Mishap::Delayed) => {}
                Some(Mishap::AllCut) => return self.cut(),
                Some(Mishap::AnswerLost) | None => break,
            }
        }
        close(&client);
    }

    fn next_mishap(&self) -> Option<Mishap> {
        let mut plan = self.plan.lock().unwrap();
        let (mishap, passing) = plan.take()?;
        *plan = passing.checked_sub(1).map(|passing| (mishap, passing));
        plan.is_none().then_some(mishap)
    }

    fn cut(&self) {
        self.sockets.lock().unwrap().drain(..).for_each(|socket| close(&socket));
    }
}

fn close(socket: &TcpStream) {
    let _ = socket.shutdown(Shutdown::Both);
}
