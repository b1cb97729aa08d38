//! What people pass to each other: a relay's ticket, and a match's join code, which holds one.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use tickwire_net::MatchKey;
use url::Host;

use crate::PeerId;
use crate::pin::Pin;
use crate::text::{self, TextError, TextKind};

/// With this a join code's length fits in a byte.
const MAX_NAME_BYTES: usize = 150;

/// What admits a peer to a relay. It can be guessed only by asking the relay.
pub(crate) type Token = [u8; 10];

/// Where peers find a relay: an IP address or a name, and a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RelayAddress {
    host: Host,
    /// For TCP and UDP both. In [`RelaySettings`](crate::RelaySettings), 0 stands for the port that is listened on.
    pub(crate) port: u16,
}

impl RelayAddress {
    /// The IP address, unless it is a name.
    pub fn ip(&self) -> Option<IpAddr> {
        match self.host {
            Host::Ipv4(ip) => Some(ip.into()),
            Host::Ipv6(ip) => Some(ip.into()),
            Host::Domain(_) => None,
        }
    }

    /// The port, for TCP and UDP both.
    pub fn port(&self) -> u16 {
        self.port
    }

    pub(crate) fn url(&self) -> iroh::RelayUrl {
        format!("https://{self}").parse().expect("a host and a port make a URL")
    }
}

impl From<SocketAddr> for RelayAddress {
    fn from(address: SocketAddr) -> Self {
        let host = match address.ip().to_canonical() {
            IpAddr::V4(ip) => Host::Ipv4(ip),
            IpAddr::V6(ip) => Host::Ipv6(ip),
        };
        Self { host, port: address.port() }
    }
}

/// `HOST:PORT`, or a host alone for port 0. A name is not looked up.
impl FromStr for RelayAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if let Ok(address) = text.parse().or_else(|_| text.parse().map(|ip| SocketAddr::new(ip, 0))) {
            return Ok(Self::from(address));
        }
        let (host, port) = text.rsplit_once(':').filter(|_| !text.ends_with(']')).unwrap_or((text, "0"));
        match (parse_host(host), port.parse()) {
            (Some(host), Ok(port)) => Ok(Self { host, port }),
            _ => Err(format!(
                "expected an IP address or a name of up to {MAX_NAME_BYTES} characters, and perhaps a colon and a port"
            )),
        }
    }
}

fn parse_host(text: &str) -> Option<Host> {
    Host::parse(text).ok().filter(|host| host.to_string().len() <= MAX_NAME_BYTES)
}

impl fmt::Display for RelayAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// All that a peer needs to use a relay: its address, the pin of its certificate, and its token.
///
/// Its text is what `tickwire relay` prints. Anyone who has it can use the relay.
#[derive(Clone, PartialEq, Eq)]
pub struct RelayTicket {
    pub(crate) address: RelayAddress,
    pub(crate) pin: Pin,
    pub(crate) token: Token,
}

impl RelayTicket {
    /// Where the relay is.
    pub fn address(&self) -> &RelayAddress {
        &self.address
    }

    /// The token, as it goes in a request to the relay.
    pub(crate) fn bearer(&self) -> String {
        data_encoding::HEXLOWER.encode(&self.token)
    }

    fn to_bytes(&self) -> Vec<u8> {
        let host = match &self.address.host {
            Host::Ipv4(ip) => [&[4], &ip.octets()[..]].concat(),
            Host::Ipv6(ip) => [&[6], &ip.octets()[..]].concat(),
            Host::Domain(name) => [&[0], name.as_bytes()].concat(),
        };
        [&self.pin.0[..], &self.token, &self.address.port.to_be_bytes(), &host].concat()
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&pin, bytes) = bytes.split_first_chunk()?;
        let (&token, bytes) = bytes.split_first_chunk()?;
        let (&port, bytes) = bytes.split_first_chunk()?;
        let host = match bytes.split_first()? {
            (4, ip) => Host::Ipv4(<[u8; 4]>::try_from(ip).ok()?.into()),
            (6, ip) => Host::Ipv6(<[u8; 16]>::try_from(ip).ok()?.into()),
            (0, name) => parse_host(str::from_utf8(name).ok()?)?,
            _ => return None,
        };
        Some(Self { address: RelayAddress { host, port: u16::from_be_bytes(port) }, pin: Pin(pin), token })
    }
}

impl fmt::Display for RelayTicket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::encode(TextKind::Relay, &self.to_bytes()))
    }
}

/// Case, spaces, line breaks, quotes, a full stop and a label before the text are all ignored.
impl FromStr for RelayTicket {
    type Err = TextError;

    fn from_str(pasted: &str) -> Result<Self, TextError> {
        Self::from_bytes(&text::decode(TextKind::Relay, pasted)?).ok_or(TextError::OtherRelease(TextKind::Relay))
    }
}

impl fmt::Debug for RelayTicket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RelayTicket").field("address", &self.address).finish_non_exhaustive()
    }
}

/// All that a guest needs to join a match: the relay's ticket, the host's id and the match's key.
///
/// The host's id is a public key whose secret half is not in the code, so no guest can pose as the host.
#[derive(Clone, PartialEq, Eq)]
pub struct JoinCode {
    relay: RelayTicket,
    host: PeerId,
    secret: [u8; 16],
}

impl JoinCode {
    /// A code for a new match, with a random key.
    pub fn generate(relay: RelayTicket, host: PeerId) -> Self {
        Self { relay, host, secret: crate::random() }
    }

    /// A code for the same match that leads to another of its peers, for when the host has left.
    #[must_use]
    pub fn leading_to(&self, host: PeerId) -> Self {
        Self { host, ..self.clone() }
    }

    /// The relay to open an [`Internet`](crate::Internet) transport with.
    pub fn relay(&self) -> &RelayTicket {
        &self.relay
    }

    /// The address to join.
    pub fn host(&self) -> PeerId {
        self.host
    }

    /// The key for the driver's settings, at the host and at each guest.
    pub fn key(&self) -> MatchKey {
        MatchKey::new(self.secret)
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&host, bytes) = bytes.split_first_chunk()?;
        let (&secret, bytes) = bytes.split_first_chunk()?;
        Some(Self { relay: RelayTicket::from_bytes(bytes)?, host: PeerId(host), secret })
    }
}

impl fmt::Display for JoinCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::encode(TextKind::Join, &[&self.host.0[..], &self.secret, &self.relay.to_bytes()].concat()))
    }
}

/// Case, spaces, line breaks, quotes, a full stop and a label before the code are all ignored.
impl FromStr for JoinCode {
    type Err = TextError;

    fn from_str(pasted: &str) -> Result<Self, TextError> {
        Self::from_bytes(&text::decode(TextKind::Join, pasted)?).ok_or(TextError::OtherRelease(TextKind::Join))
    }
}

impl fmt::Debug for JoinCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinCode").field("relay", &self.relay).field("host", &self.host).finish_non_exhaustive()
    }
}
