//! The driver's transport. All of its work is on a thread of its own, behind bounded queues.

use std::fmt;
use std::io;
use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use iroh::SecretKey;
use tickwire_net::Transport;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::endpoint::{BoundEndpoint, EndpointDef};
use crate::link::{Connected, Context, Links};
use crate::uplink::Uplink;
use crate::worker::Worker;
use crate::{PeerId, RelayAddress, RelayError, RelayStatus, RelayTicket, Route};

/// Datagrams that have arrived and that the game has not taken, from all peers.
const INBOX_DATAGRAMS: usize = 4096;
const MAX_HANDSHAKES: usize = 64;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
/// On being dropped: how long the last datagrams have to go out, and then how long peers have to hear of the close.
const FLUSH_TIME: Duration = Duration::from_millis(700);
const CLOSE_TIME: Duration = Duration::from_millis(300);

/// Encrypted datagrams to the other peers of one relay, direct where a hole can be punched.
///
/// It dials a peer when it is first sent to, and dials that peer or the relay again whenever it is lost. Sending and
/// receiving never block. Dropping it blocks for at most a second, so that a goodbye still goes out.
pub struct Internet {
    id: PeerId,
    relay: RelayAddress,
    uplink: Arc<Uplink>,
    links: Arc<Links>,
    /// The lock is never taken. It lets a game keep the transport where only `Sync` things go.
    inbox: Mutex<Receiver<(PeerId, Vec<u8>)>>,
    opened: Instant,
    _worker: Worker,
}

impl Internet {
    /// Opens a transport with a new id, and begins to connect to the relay. It does not wait for the network.
    ///
    /// It listens on a free port of every interface, or only on loopback if that is where the relay is.
    pub fn open(relay: &RelayTicket) -> io::Result<Self> {
        let loopback = relay.address().ip().filter(|ip| ip.is_loopback());
        Self::start(relay, loopback.map(|ip| SocketAddr::new(ip, 0)))
    }

    /// As [`open`](Self::open), on exactly this UDP address, such as one whose port is forwarded.
    pub fn open_on(relay: &RelayTicket, listen: SocketAddr) -> io::Result<Self> {
        Self::start(relay, Some(listen))
    }

    fn start(relay: &RelayTicket, listen: Option<SocketAddr>) -> io::Result<Self> {
        let def = EndpointDef { relay: relay.clone(), secret: SecretKey::generate(), listen };
        let id = PeerId(*def.secret.public().as_bytes());
        let (arrivals, inbox) = mpsc::sync_channel(INBOX_DATAGRAMS);
        let (worker, (uplink, links)) = Worker::spawn("tickwire-internet", async move |stop| {
            let (current, endpoint) = watch::channel(def.bind().await?);
            let uplink = Arc::new(Uplink::default());
            let links = Arc::new(Links::new(Context { endpoint, relay: def.relay.address().url(), inbox: arrivals }));
            let shared = (uplink.clone(), links.clone());
            io::Result::Ok((shared, async move {
                tokio::select! {
                    () = uplink.maintain(&def, &current, &links) => {}
                    () = accept(current.subscribe(), &links) => {}
                    _ = stop => {}
                }
                let _ = timeout(FLUSH_TIME, links.flush()).await;
                let endpoint = current.borrow().clone();
                let _ = timeout(CLOSE_TIME, endpoint.iroh.close()).await;
            }))
        })?;
        let relay = relay.address().clone();
        Ok(Self { id, relay, uplink, links, inbox: inbox.into(), opened: Instant::now(), _worker: worker })
    }

    /// This peer's address.
    pub fn id(&self) -> PeerId {
        self.id
    }

    /// A view of it, to keep when the transport goes to the driver.
    pub fn monitor(&self) -> Monitor {
        Monitor { uplink: self.uplink.clone(), links: Arc::downgrade(&self.links) }
    }

    /// Blocks until the relay has taken this peer or is known not to, for at most eight seconds.
    pub fn wait_for_relay(&self) -> Result<(), RelayError> {
        self.uplink.wait(&self.relay)
    }
}

/// How an [`Internet`] transport is doing, for a lobby or an overlay. It never blocks.
#[derive(Clone, Debug)]
pub struct Monitor {
    uplink: Arc<Uplink>,
    links: Weak<Links>,
}

impl Monitor {
    /// Whether others can find this peer. A host can show its code once this is [`RelayStatus::Connected`].
    pub fn relay_status(&self) -> RelayStatus {
        self.uplink.status()
    }

    /// How datagrams travel to a peer, if it is connected.
    pub fn route(&self, to: &PeerId) -> Option<Route> {
        self.links.upgrade()?.state(to)?.route()
    }
}

/// Hands the links each connection that another peer makes.
async fn accept(mut endpoints: watch::Receiver<BoundEndpoint>, links: &Links) {
    let mut handshakes = JoinSet::new();
    loop {
        let endpoint = endpoints.borrow_and_update().clone();
        let iroh = endpoint.iroh.clone();
        tokio::select! {
            Some(incoming) = iroh.accept() => {
                if handshakes.len() == MAX_HANDSHAKES {
                    incoming.ignore();
                    continue;
                }
                handshakes.spawn(async move {
                    let connection = timeout(HANDSHAKE_TIMEOUT, incoming).await.ok()?.ok()?;
                    Some(Connected { connection, _endpoint: endpoint })
                });
            }
            Some(shaken) = handshakes.join_next() => {
                if let Ok(Some(connected)) = shaken {
                    links.accept(connected);
                }
            }
            _ = endpoints.changed() => {}
        }
    }
}

impl Transport for Internet {
    type Address = PeerId;

    fn send(&mut self, to: &PeerId, datagram: &[u8]) {
        self.links.send(*to, datagram);
    }

    fn receive(&mut self) -> Option<(PeerId, Vec<u8>)> {
        self.inbox.get_mut().ok()?.try_recv().ok()
    }

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }

    fn nonce(&mut self) -> u64 {
        u64::from_le_bytes(crate::random())
    }

    fn send_error(&self, to: &PeerId) -> Option<String> {
        let link = self.links.state(to).unwrap_or_default();
        let relay = &self.relay;
        match (link.route(), self.uplink.status()) {
            (None | Some(Route::Relayed), RelayStatus::Failed(error)) => Some(error.to_string()),
            (Some(_), _) => link.refusal,
            (None, RelayStatus::Connecting) => Some(format!("the relay at {relay} has not answered yet")),
            (None, RelayStatus::Connected) => Some(format!(
                "peer {to} is not at the relay {relay}: it has left, or the code is from an earlier match"
            )),
        }
    }

    fn is_exposed(&self) -> bool {
        true
    }
}

impl fmt::Debug for Internet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Internet").field("id", &self.id).field("relay", &self.relay).finish_non_exhaustive()
    }
}
