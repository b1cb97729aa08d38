//! Keeps a peer at its relay, and says why when it is not there.
//!
//! iroh reports nothing for a wrong pin, and after a long outage waits up to half a minute to try again. So while the
//! endpoint is away, a probe of our own asks the relay. If that gets in and the endpoint stays out, a new endpoint with
//! the same id takes over.

use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use iroh::{SecretKey, Watcher};
use iroh_relay::client::{ClientBuilder, ConnectError, DialError};
use iroh_relay::protos::handshake;
use iroh_relay::tls::default_provider;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::endpoint::{BoundEndpoint, EndpointDef, root_cause, system_resolver};
use crate::link::Links;
use crate::pin::PinVerifier;
use crate::relay::DENIED_AS_FULL;
use crate::{RelayAddress, RelayTicket};

const PROBE_INTERVAL: Duration = Duration::from_secs(1);
const PROBE_TIMEOUT: Duration = Duration::from_secs(4);
/// How long an endpoint has to get back to a relay that it lost, before it can be replaced.
const RETURN_TIME: Duration = Duration::from_secs(4);
/// The same for a new endpoint, which first spends three seconds finding out if UDP is blocked.
const ARRIVAL_TIME: Duration = Duration::from_secs(12);
/// How long [`Uplink::wait`] lets an unreachable relay be tried again, and how long it waits in all.
const RETRY_TIME: Duration = Duration::from_secs(3);
const WAIT_TIME: Duration = Duration::from_secs(8);

/// Why a peer is not at its relay.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum RelayError {
    /// Nothing that is a relay answers there.
    #[error("the relay at {relay} cannot be reached: {cause}")]
    #[non_exhaustive]
    Unreachable { relay: RelayAddress, cause: String },
    /// The server there is not the one that the ticket was made for. It was not sent the token.
    #[error(
        "the certificate of the relay at {0} does not match the pin: it has a new identity, or it is another server"
    )]
    WrongPin(RelayAddress),
    /// The relay has changed its token since the ticket was made.
    #[error("the relay at {0} refuses the token: it has been given a new one")]
    WrongToken(RelayAddress),
    /// The relay has all the connections that it takes.
    #[error("the relay at {0} is full: it takes no more connections")]
    Full(RelayAddress),
}

/// Whether a peer is at its relay, where new peers can find it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum RelayStatus {
    /// Not yet, and nothing is known to be wrong.
    #[default]
    Connecting,
    /// It is.
    Connected,
    /// It is not, and it keeps trying.
    Failed(RelayError),
}

/// The status, shared between the network's thread and the game's.
#[derive(Debug, Default)]
pub(crate) struct Uplink {
    status: Mutex<RelayStatus>,
    changed: Condvar,
}

impl Uplink {
    pub(crate) fn status(&self) -> RelayStatus {
        self.status.lock().unwrap().clone()
    }

    fn set(&self, status: RelayStatus) {
        *self.status.lock().unwrap() = status;
        self.changed.notify_all();
    }

    pub(crate) fn wait(&self, relay: &RelayAddress) -> Result<(), RelayError> {
        let began = Instant::now();
        let is_undecided = |status: &mut RelayStatus| match status {
            RelayStatus::Connecting => true,
            RelayStatus::Failed(RelayError::Unreachable { .. }) => began.elapsed() < RETRY_TIME,
            _ => false,
        };
        let (status, _) =
            self.changed.wait_timeout_while(self.status.lock().unwrap(), WAIT_TIME, is_undecided).unwrap();
        match &*status {
            RelayStatus::Connected => Ok(()),
            RelayStatus::Failed(error) => Err(error.clone()),
            RelayStatus::Connecting => Err(silent(relay)),
        }
    }

    /// Runs until it is dropped.
    pub(crate) async fn maintain(&self, def: &EndpointDef, current: &watch::Sender<BoundEndpoint>, links: &Links) {
        let mut replace_at = Instant::now() + ARRIVAL_TIME;
        loop {
            let endpoint = current.borrow().clone();
            if timeout(PROBE_INTERVAL, endpoint.iroh.online()).await.is_ok() {
                self.set(RelayStatus::Connected);
                let mut changes = endpoint.iroh.home_relay_status();
                while endpoint.is_at_relay() && changes.updated().await.is_ok() {}
                self.set(RelayStatus::Connecting);
                replace_at = Instant::now() + RETURN_TIME;
                continue;
            }
            // iroh disowns a relay that is slow to answer one of its periodic checks, though it stays connected to it.
            // A successor would cut the links that still go through it.
            if links.any_is_relayed() {
                self.set(RelayStatus::Connected);
                continue;
            }
            let probed = tokio::select! {
                biased;
                () = endpoint.iroh.online() => continue,
                probed = probe(&def.relay) => probed,
            };
            if let Err(error) = probed {
                self.set(RelayStatus::Failed(error));
                continue;
            }
            self.set(RelayStatus::Connecting);
            // A port that the game named is still taken, and then this is left to iroh's own retries.
            if Instant::now() >= replace_at
                && let Ok(successor) = def.bind().await
            {
                current.send_replace(successor).retire();
                replace_at = Instant::now() + ARRIVAL_TIME;
            }
        }
    }
}

fn silent(relay: &RelayAddress) -> RelayError {
    RelayError::Unreachable { relay: relay.clone(), cause: "it does not answer".into() }
}

/// Connects under an id of its own, so as not to displace the endpoint, and leaves at once.
async fn probe(ticket: &RelayTicket) -> Result<(), RelayError> {
    let relay = ticket.address().clone();
    let verifier = PinVerifier::new(ticket.pin);
    let tls = verifier.config().client_config(default_provider()).expect("the verifier is already made");
    let client = ClientBuilder::new(relay.url(), SecretKey::generate(), system_resolver())
        .tls_client_config(tls)
        .auth_token(ticket.bearer());
    match timeout(PROBE_TIMEOUT, client.connect()).await {
        Ok(Ok(_)) => Ok(()),
        _ if verifier.saw_another() => Err(RelayError::WrongPin(relay)),
        Ok(Err(ConnectError::Handshake { source: handshake::Error::ServerDeniedAuth { reason, .. }, .. })) => {
            Err(if reason == DENIED_AS_FULL { RelayError::Full(relay) } else { RelayError::WrongToken(relay) })
        }
        Err(_) | Ok(Err(ConnectError::Dial { source: DialError::Timeout { .. }, .. })) => Err(silent(&relay)),
        Ok(Err(cause)) => Err(RelayError::Unreachable { relay, cause: root_cause(&cause) }),
    }
}
