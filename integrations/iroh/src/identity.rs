//! A relay's secrets, and the file that keeps its tickets and codes valid across a restart.

use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use data_encoding::HEXLOWER_PERMISSIVE as HEX;
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;

use crate::code::Token;
use crate::pin::Pin;
use crate::{RelayAddress, RelayTicket};

const HEADING: &str = "tickwire relay identity 1";
const MAX_FILE_BYTES: u64 = 16 << 10;

/// A self-signed certificate with its key, and the token that admits peers.
#[derive(Clone)]
pub struct RelayIdentity {
    certificate: Vec<u8>,
    key: Vec<u8>,
    token: Token,
}

impl RelayIdentity {
    /// A new identity, which no earlier ticket or code fits.
    pub fn generate() -> Self {
        let made = rcgen::generate_simple_self_signed(["relay.invalid".to_owned()]).expect("the name is valid");
        Self { certificate: made.cert.der().to_vec(), key: made.signing_key.serialize_der(), token: crate::random() }
    }

    /// The same certificate with a new token, which shuts out everyone who has an earlier ticket or code.
    #[must_use]
    pub fn with_new_token(self) -> Self {
        Self { token: crate::random(), ..self }
    }

    /// Reads a file that [`save`](Self::save) wrote.
    pub fn load(path: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        let invalid = |why| io::Error::new(ErrorKind::InvalidData, why);
        let text = str::from_utf8(&bytes).ok().and_then(|text| text.strip_prefix(HEADING));
        let text = text.ok_or_else(|| invalid("it is not a relay's identity"))?;
        Self::parse(text).ok_or_else(|| invalid("the relay's identity in it is damaged"))
    }

    fn parse(text: &str) -> Option<Self> {
        let field = |name| HEX.decode(text.lines().find_map(|line| line.strip_prefix(name))?.trim().as_bytes()).ok();
        let token = field("token ")?.try_into().ok()?;
        let identity = Self { certificate: field("certificate ")?, key: field("key ")?, token };
        identity.tls().is_ok().then_some(identity)
    }

    /// Writes it to a file, whole or not at all. On Unix only its owner can read that file.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        writeln!(file, "{HEADING}")?;
        for (name, bytes) in [("certificate", &self.certificate[..]), ("key", &self.key), ("token", &self.token)] {
            writeln!(file, "{name} {}", HEX.encode(bytes))?;
        }
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }

    /// The ticket for a relay with this identity at an address.
    pub fn ticket(&self, address: RelayAddress) -> RelayTicket {
        RelayTicket { address, pin: Pin::of(&self.certificate), token: self.token }
    }

    pub(crate) fn tls(&self) -> Result<ServerConfig, rustls::Error> {
        let mut config = ServerConfig::builder_with_provider(iroh_relay::tls::default_provider())
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .with_no_client_auth()
            .with_single_cert(
                vec![self.certificate.clone().into()],
                PrivatePkcs8KeyDer::from(self.key.clone()).into(),
            )?;
        // A resumed session shows no certificate, and so would get past a client's verifier.
        config.send_tls13_tickets = 0;
        Ok(config)
    }
}

impl fmt::Debug for RelayIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RelayIdentity").finish_non_exhaustive()
    }
}
