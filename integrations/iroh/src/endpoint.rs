//! An iroh endpoint that suits rollback, and that talks to no server but one relay.

use std::any::Any;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use iroh::dns::DnsResolver;
use iroh::endpoint::{Controller, ControllerFactory, PortmapperConfig, QuicTransportConfig, presets};
use iroh::{Endpoint, NetReportConfig, RelayConfig, RelayMode, SecretKey, Watcher};
use iroh_relay::RelayQuicConfig;

use crate::RelayTicket;
use crate::pin::PinVerifier;

pub(crate) const ALPN: &[u8] = b"tickwire/datagrams/1";

/// Two of the driver's bursts. When it is full the oldest datagram goes, so a queue never adds much delay.
pub(crate) const SEND_BUFFER_BYTES: usize = 32 << 10;
/// Twice what the driver has in flight during a snapshot, so that inputs do not wait behind one.
const WINDOW_BYTES: u64 = 256 << 10;
const KEEP_ALIVE: Duration = Duration::from_millis(500);
/// How long a direct path can be silent before the relay takes over.
const PATH_TIMEOUT: Duration = Duration::from_secs(2);
/// How long all paths can be silent before the connection is given up, and dialled again.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(4);

/// What an endpoint is made from. Each that is made from it has the same id.
pub(crate) struct EndpointDef {
    pub(crate) relay: RelayTicket,
    pub(crate) secret: SecretKey,
    /// With none, any free port on every interface.
    pub(crate) listen: Option<SocketAddr>,
}

#[derive(Clone)]
pub(crate) struct BoundEndpoint {
    pub(crate) iroh: Endpoint,
    verifier: Arc<PinVerifier>,
}

impl EndpointDef {
    pub(crate) async fn bind(&self) -> io::Result<BoundEndpoint> {
        let address = self.relay.address();
        let relay = RelayConfig::new(address.url(), Some(RelayQuicConfig::new(address.port())))
            .with_auth_token(self.relay.bearer());
        let verifier = PinVerifier::new(self.relay.pin);
        let mut probes = NetReportConfig::default();
        probes.captive_portal_check = false;
        let mut builder = Endpoint::builder(presets::Minimal)
            .secret_key(self.secret.clone())
            .alpns(vec![ALPN.to_vec()])
            .relay_mode(RelayMode::Custom(relay.into()))
            .ca_tls_config(verifier.config())
            .dns_resolver(system_resolver())
            .portmapper_config(PortmapperConfig::Disabled)
            .net_report_config(probes)
            .transport_config(transport_config());
        if let Some(listen) = self.listen {
            builder = builder.clear_ip_transports().bind_addr(listen).map_err(io::Error::other)?;
        }
        let iroh = builder.bind().await.map_err(|cause| io::Error::other(root_cause(&cause)))?;
        Ok(BoundEndpoint { iroh, verifier })
    }
}

impl BoundEndpoint {
    pub(crate) fn is_at_relay(&self) -> bool {
        self.iroh.home_relay_status().get().iter().any(|relay| relay.is_connected())
    }

    /// Keeps it from dialling the relay again, where it would displace its successor. Its direct connections go on.
    pub(crate) fn retire(&self) {
        self.verifier.revoke();
    }
}

/// For a relay that has a name. Unless told not to, iroh asks public resolvers when the system's fail.
pub(crate) fn system_resolver() -> DnsResolver {
    DnsResolver::builder().with_system_defaults().disable_fallback().build()
}

/// The innermost error, which is the one that says what happened.
pub(crate) fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

fn transport_config() -> QuicTransportConfig {
    QuicTransportConfig::builder()
        .congestion_controller_factory(Arc::new(FixedWindow))
        .datagram_send_buffer_size(SEND_BUFFER_BYTES)
        .datagram_receive_buffer_size(Some(WINDOW_BYTES as usize))
        .max_concurrent_bidi_streams(0u8.into())
        .max_concurrent_uni_streams(0u8.into())
        // The driver's datagrams fit the smallest packet, and a larger one could only be lost on a narrower path.
        .mtu_discovery_config(None)
        .initial_rtt(Duration::from_millis(100))
        .default_path_keep_alive_interval(KEEP_ALIVE)
        .default_path_max_idle_timeout(PATH_TIMEOUT)
        .keep_alive_interval(KEEP_ALIVE)
        .max_idle_timeout(CONNECTION_TIMEOUT.try_into().ok())
        .build()
}

/// No congestion control. QUIC's own takes loss for congestion and holds datagrams back, for seconds at 5% loss. The
/// driver bounds its own rate, as it does over plain UDP.
#[derive(Debug)]
struct FixedWindow;

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}

impl Controller for FixedWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: bool, _: u64, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        WINDOW_BYTES
    }

    fn initial_window(&self) -> u64 {
        WINDOW_BYTES
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
