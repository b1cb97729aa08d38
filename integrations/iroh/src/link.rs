//! The way to each other peer: a task that dials when there is something to send and no connection to send it on.
//!
//! Two peers that dial each other at once keep both connections. Each reads from both and sends on its newest, so they
//! need not agree on one.

use std::collections::{HashMap, VecDeque};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use iroh::endpoint::{Connection, SendDatagramError};
use iroh::{EndpointAddr, EndpointId, RelayUrl};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::PeerId;
use crate::endpoint::{ALPN, BoundEndpoint, SEND_BUFFER_BYTES};

/// Others can open links up to the first number, so that the rest are always there for the driver's 128.
const MAX_LINKS_TO_ACCEPT: usize = 160;
const MAX_LINKS: usize = MAX_LINKS_TO_ACCEPT + 128;
const MAX_CONNECTIONS_A_LINK: usize = 2;
/// Datagrams on their way from the game's thread to a link's task.
const QUEUE_DATAGRAMS: usize = 256;
/// How many datagrams wait for a connection, and for how long. They fit in its send buffer.
const WAITING_DATAGRAMS: usize = 24;
const WAITING_TIME: Duration = Duration::from_secs(2);
const DIAL_TIMEOUT: Duration = Duration::from_secs(3);
const REDIAL_PAUSE: Duration = Duration::from_millis(200);
/// A link that the game has sent nothing on for this long is closed. The next datagram either way opens it again.
const UNUSED_TIME: Duration = Duration::from_secs(60);

/// How datagrams travel to a peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Over UDP, straight to it.
    Direct,
    /// Over TCP, through the relay.
    Relayed,
}

/// A connection, with the endpoint that must outlive it.
pub(crate) struct Connected {
    pub(crate) connection: Connection,
    pub(crate) _endpoint: BoundEndpoint,
}

enum Message {
    Send(Bytes),
    Accepted(Connected),
}

/// What the game's thread can see of a link.
#[derive(Clone, Default)]
pub(crate) struct LinkState {
    /// The one that is sent on.
    connection: Option<Connection>,
    /// Why the last datagram could not go on it.
    pub(crate) refusal: Option<String>,
}

impl LinkState {
    pub(crate) fn route(&self) -> Option<Route> {
        let paths = self.connection.as_ref().filter(|connection| connection.close_reason().is_none())?.paths();
        let is_direct = paths.iter().any(|path| path.is_selected() && path.is_ip());
        Some(if is_direct { Route::Direct } else { Route::Relayed })
    }
}

struct Link {
    queue: mpsc::Sender<Message>,
    state: watch::Receiver<LinkState>,
}

/// All of a transport's links.
pub(crate) struct Links {
    links: Mutex<HashMap<PeerId, Link>>,
    context: Arc<Context>,
    runtime: Handle,
}

/// What every link's task needs.
pub(crate) struct Context {
    pub(crate) endpoint: watch::Receiver<BoundEndpoint>,
    pub(crate) relay: RelayUrl,
    pub(crate) inbox: SyncSender<(PeerId, Vec<u8>)>,
}

impl Links {
    /// Must be called on the runtime that the links are to run on.
    pub(crate) fn new(context: Context) -> Self {
        Self { links: Mutex::default(), context: Arc::new(context), runtime: Handle::current() }
    }

    pub(crate) fn send(&self, to: PeerId, datagram: &[u8]) {
        self.deliver(to, Message::Send(Bytes::copy_from_slice(datagram)), MAX_LINKS);
    }

    pub(crate) fn accept(&self, connected: Connected) {
        let from = PeerId(*connected.connection.remote_id().as_bytes());
        self.deliver(from, Message::Accepted(connected), MAX_LINKS_TO_ACCEPT);
    }

    /// Drops the message if there is no room for it. That closes a connection, and loses a datagram.
    fn deliver(&self, peer: PeerId, message: Message, max_links: usize) {
        let mut links = self.links.lock().unwrap();
        if links.get(&peer).is_none_or(|link| link.queue.is_closed()) {
            links.retain(|_, link| !link.queue.is_closed());
            let Some(id) = EndpointId::from_bytes(&peer.0).ok().filter(|_| links.len() < max_links) else { return };
            let (queue, messages) = mpsc::channel(QUEUE_DATAGRAMS);
            let (published, state) = watch::channel(LinkState::default());
            self.runtime.spawn(LinkTask::new(id, self.context.clone(), published).run(messages));
            links.insert(peer, Link { queue, state });
        }
        let _ = links[&peer].queue.try_send(message);
    }

    pub(crate) fn state(&self, peer: &PeerId) -> Option<LinkState> {
        let links = self.links.lock().unwrap();
        links.get(peer).filter(|link| !link.queue.is_closed()).map(|link| link.state.borrow().clone())
    }

    /// Whether some peer has lately been heard through the relay.
    pub(crate) fn any_is_relayed(&self) -> bool {
        let states: Vec<_> = self.links.lock().unwrap().values().map(|link| link.state.borrow().clone()).collect();
        states.iter().any(|state| state.route() == Some(Route::Relayed))
    }

    /// Ends each link once it has sent what it holds.
    pub(crate) async fn flush(&self) {
        let states: Vec<_> = self.links.lock().unwrap().drain().map(|(_, link)| link.state).collect();
        for mut state in states {
            while state.changed().await.is_ok() {}
        }
    }
}

struct LinkTask {
    peer: EndpointId,
    context: Arc<Context>,
    state: watch::Sender<LinkState>,
    /// The oldest first.
    connections: Vec<Connected>,
    /// One for each connection, which ends with it.
    readers: JoinSet<()>,
    /// At most one.
    dial: JoinSet<Option<Connected>>,
    last_dial_failed: bool,
    waiting: VecDeque<(Instant, Bytes)>,
}

impl LinkTask {
    fn new(peer: EndpointId, context: Arc<Context>, state: watch::Sender<LinkState>) -> Self {
        let (readers, dial) = (JoinSet::new(), JoinSet::new());
        Self {
            peer,
            context,
            state,
            connections: Vec::new(),
            readers,
            dial,
            last_dial_failed: false,
            waiting: VecDeque::new(),
        }
    }

    async fn run(mut self, mut messages: mpsc::Receiver<Message>) {
        let mut last_used = Instant::now();
        loop {
            tokio::select! {
                message = messages.recv() => match message {
                    Some(Message::Send(datagram)) => {
                        last_used = Instant::now();
                        if self.waiting.len() == WAITING_DATAGRAMS {
                            self.waiting.pop_front();
                        }
                        self.waiting.push_back((last_used, datagram));
                    }
                    Some(Message::Accepted(connected)) => self.add(connected),
                    None => return self.finish().await,
                },
                Some(dialled) = self.dial.join_next() => match dialled {
                    Ok(Some(connected)) => self.add(connected),
                    _ => self.last_dial_failed = true,
                },
                Some(_) = self.readers.join_next() => {}
                () = tokio::time::sleep_until((last_used + UNUSED_TIME).into()) => return,
            }
            self.send_or_dial();
        }
    }

    fn add(&mut self, connected: Connected) {
        self.last_dial_failed = false;
        if self.connections.len() == MAX_CONNECTIONS_A_LINK {
            self.connections.remove(0).connection.close(0u8.into(), b"");
        }
        let connection = connected.connection.clone();
        let context = self.context.clone();
        let from = PeerId(*self.peer.as_bytes());
        self.readers.spawn(async move {
            while let Ok(datagram) = connection.read_datagram().await {
                // A game that does not keep up loses datagrams, as it would at a socket.
                let _ = context.inbox.try_send((from, datagram.to_vec()));
            }
        });
        self.connections.push(connected);
    }

    fn send_or_dial(&mut self) {
        self.connections.retain(|connected| connected.connection.close_reason().is_none());
        self.waiting.retain(|(since, _)| since.elapsed() < WAITING_TIME);
        let connection = self.connections.last().map(|connected| connected.connection.clone());
        let mut refusal = None;
        if let Some(connection) = &connection {
            for (_, datagram) in self.waiting.drain(..) {
                let bytes = datagram.len();
                if let Err(SendDatagramError::TooLarge) = connection.send_datagram(datagram) {
                    refusal = Some(format!("a datagram of {bytes} bytes is too long to send"));
                }
            }
        } else if self.dial.is_empty() && !self.waiting.is_empty() {
            self.dial.spawn(dial(self.peer, self.context.clone()));
        }
        self.state.send_replace(LinkState { connection, refusal });
    }

    /// Closing a connection throws away what it has not sent. The caller bounds this wait.
    async fn finish(mut self) {
        if !self.waiting.is_empty()
            && !self.last_dial_failed
            && let Some(Ok(Some(connected))) = self.dial.join_next().await
        {
            self.add(connected);
            self.send_or_dial();
        }
        for Connected { connection, .. } in &self.connections {
            while connection.close_reason().is_none() && connection.datagram_send_buffer_space() < SEND_BUFFER_BYTES {
                sleep(Duration::from_millis(2)).await;
            }
        }
        // So that the close does not overtake them.
        sleep(Duration::from_millis(50)).await;
    }
}

async fn dial(peer: EndpointId, context: Arc<Context>) -> Option<Connected> {
    let mut endpoints = context.endpoint.clone();
    let endpoint = endpoints.borrow_and_update().clone();
    let address = EndpointAddr::new(peer).with_relay_url(context.relay.clone());
    let dialled = tokio::select! {
        dialled = timeout(DIAL_TIMEOUT, endpoint.iroh.connect(address, ALPN)) => dialled.ok()?,
        Ok(()) = endpoints.changed() => return None,
    };
    if dialled.is_err() {
        sleep(REDIAL_PAUSE).await;
    }
    Some(Connected { connection: dialled.ok()?, _endpoint: endpoint })
}
