//! The server at which peers meet. On TCP it forwards what they cannot send directly, and on the UDP port of the same
//! number it tells each the address that its router gave it.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use iroh::EndpointId;
use iroh_relay::server::{
    Access, AccessControl, CertConfig, ClientRateLimit, ClientRequest, ConnectionId, QuicConfig, RelayConfig, Server,
    ServerConfig, TlsConfig,
};

use crate::endpoint::root_cause;
use crate::worker::Worker;
use crate::{RelayAddress, RelayIdentity, RelayTicket};

pub(crate) const DENIED_AS_FULL: &str = "the relay is full";
const DENIED_AS_STRANGER: &str = "the token is wrong";

/// What one peer may send. A snapshot takes about a quarter of it. More is delayed, which slows only that peer.
const PEER_BYTES_A_SECOND: NonZeroU32 = NonZeroU32::new(4 << 20).unwrap();
/// For port 0: how many free TCP ports to try, since the UDP port of the same number may be taken.
const PORT_ATTEMPTS: usize = 16;

/// Where a relay listens, and how many peers it takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RelaySettings {
    /// The address to listen on, for TCP and UDP both. Port 0 takes any free one.
    pub listen: SocketAddr,
    /// The address for the ticket, where peers reach the relay at another than it listens on. With none, a relay that
    /// listens on every interface takes one of the machine's own addresses, a public one if it has any.
    pub public: Option<RelayAddress>,
    /// How many peers can be connected at once, over all matches. It is 256 unless changed.
    pub max_connections: usize,
}

impl RelaySettings {
    /// The defaults, for this address.
    pub fn listening_on(listen: SocketAddr) -> Self {
        Self { listen, public: None, max_connections: 256 }
    }
}

/// Why a relay cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StartError {
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: io::Error },
    /// The public address is one that no peer could dial, such as 0.0.0.0.
    #[error("{0} is not an address that peers can reach")]
    Undialable(IpAddr),
    /// The system refused something else.
    #[error("the relay cannot start: {0}")]
    System(#[from] io::Error),
}

/// A running relay, on a thread of its own. It admits only peers that have its ticket, and stops when it is dropped.
#[derive(Debug)]
pub struct Relay {
    ticket: RelayTicket,
    address: SocketAddr,
    worker: Worker,
}

impl Relay {
    /// Starts a relay. It is ready when this returns.
    pub fn start(identity: &RelayIdentity, settings: &RelaySettings) -> Result<Self, StartError> {
        if let Some(ip) = settings.public.as_ref().and_then(RelayAddress::ip).filter(IpAddr::is_unspecified) {
            return Err(StartError::Undialable(ip));
        }
        let address =
            free_address(settings.listen).map_err(|cause| StartError::Listen { address: settings.listen, cause })?;
        let mut public = settings.public.clone().unwrap_or_else(|| own_address(address).into());
        if public.port == 0 {
            public.port = address.port();
        }
        let ticket = identity.ticket(public);
        let gate = Gate::new(&ticket, settings.max_connections);
        let config = server_config(address, identity.tls().map_err(io::Error::other)?, gate);
        let (worker, ()) = Worker::spawn("tickwire-relay", async move |stop| {
            let mut server = Server::spawn(config).await.map_err(|cause| io::Error::other(root_cause(&cause)))?;
            io::Result::Ok(((), async move {
                tokio::select! {
                    _ = server.join() => {}
                    _ = stop => drop(tokio::time::timeout(Duration::from_secs(1), server.shutdown()).await),
                }
            }))
        })?;
        Ok(Self { ticket, address, worker })
    }

    /// What hosts need to use it.
    pub fn ticket(&self) -> &RelayTicket {
        &self.ticket
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Whether its ticket has an address that only this machine or its local network can reach.
    pub fn is_local(&self) -> bool {
        self.ticket.address().ip().is_some_and(is_local)
    }

    /// False once its server has failed.
    pub fn is_running(&self) -> bool {
        self.worker.is_running()
    }
}

fn server_config(address: SocketAddr, tls: rustls::ServerConfig, gate: Gate) -> ServerConfig {
    // iroh always serves a captive-portal check over plain HTTP too. No peer asks for it, so it stays on loopback.
    let mut relay = RelayConfig::new((Ipv4Addr::LOCALHOST, 0));
    relay.tls = Some(TlsConfig::new(address, CertConfig::Manual { server_config: tls }));
    relay.limits.client_rx = Some(ClientRateLimit::new(PEER_BYTES_A_SECOND));
    relay.key_cache_capacity = Some(4096);
    relay.access = Arc::new(gate);
    let mut config = ServerConfig::default();
    config.relay = Some(relay);
    config.quic = Some(QuicConfig::new(address));
    config
}

/// The address, with a port that is free for both TCP and UDP.
fn free_address(listen: SocketAddr) -> io::Result<SocketAddr> {
    let mut attempts_left = if listen.port() == 0 { PORT_ATTEMPTS } else { 1 };
    loop {
        attempts_left -= 1;
        match UdpSocket::bind(TcpListener::bind(listen)?.local_addr()?) {
            Err(cause) if cause.kind() == ErrorKind::AddrInUse && attempts_left > 0 => {}
            bound => return bound?.local_addr(),
        }
    }
}

/// An address at which a listener can be dialled, found from the machine's interfaces and without asking any server.
fn own_address(listening: SocketAddr) -> SocketAddr {
    if !listening.ip().is_unspecified() {
        return listening;
    }
    let own = netwatch::ip::LocalAddresses::new();
    let usable = own.regular.into_iter().chain(own.loopback).filter(|ip| ip.is_ipv4() == listening.is_ipv4());
    let best = usable.min_by_key(|&ip| (is_local(ip), ip.is_loopback()));
    SocketAddr::new(best.unwrap_or(Ipv4Addr::LOCALHOST.into()), listening.port())
}

fn is_local(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => {
            let is_behind_carrier = matches!(ip.octets(), [100, 64..=127, ..]);
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || is_behind_carrier
        }
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

/// Admits peers that have the token, while there is room. iroh's relay by itself admits everyone.
#[derive(Debug)]
struct Gate {
    /// Hashes are compared in constant time.
    token: blake3::Hash,
    max_connections: usize,
    admitted: Mutex<HashSet<ConnectionId>>,
}

impl Gate {
    fn new(ticket: &RelayTicket, max_connections: usize) -> Self {
        Self { token: blake3::hash(ticket.bearer().as_bytes()), max_connections, admitted: Mutex::default() }
    }
}

impl AccessControl for Gate {
    async fn on_connect(&self, request: &ClientRequest) -> Access {
        if request.auth_token().is_none_or(|token| blake3::hash(token.as_bytes()) != self.token) {
            return Access::Deny { reason: Some(DENIED_AS_STRANGER.into()) };
        }
        let mut admitted = self.admitted.lock().unwrap();
        if admitted.len() >= self.max_connections {
            return Access::Deny { reason: Some(DENIED_AS_FULL.into()) };
        }
        admitted.insert(request.connection_id());
        Access::Allow
    }

    fn on_disconnect(&self, _: EndpointId, connection: ConnectionId) {
        self.admitted.lock().unwrap().remove(&connection);
    }
}
