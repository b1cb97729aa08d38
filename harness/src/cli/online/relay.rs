//! `relay`: the server at which peers meet. It runs until a signal stops it.

use std::path::PathBuf;

use crate::cli::{Failure, Game, Report};

#[derive(clap::Args)]
pub(in crate::cli) struct RelayOptions {
    /// The address to listen on, for TCP and UDP both. On a server, use one such as 0.0.0.0:7700
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7700")]
    listen: String,
    /// The address or name at which players reach this machine [default: the one that it listens on, or its own]
    #[arg(long, value_name = "HOST[:PORT]")]
    public: Option<String>,
    /// The file that keeps its certificate and token, so that codes outlive a restart. It is made if it is missing
    #[arg(long, value_name = "FILE", default_value = "tickwire-relay.key")]
    identity: PathBuf,
    /// Change the token, which shuts out everyone who has an earlier text or code
    #[arg(long)]
    new_token: bool,
    /// How many peers can be connected at once, over all matches
    #[arg(long, value_name = "PEERS", default_value_t = 256, value_parser = clap::value_parser!(u16).range(1..))]
    max_connections: u16,
}

#[cfg(not(feature = "internet"))]
pub(in crate::cli) fn relay(_: &Game, _: &RelayOptions) -> Result<Report, Failure> {
    Err(super::internet::lacking("a relay"))
}

#[cfg(feature = "internet")]
pub(in crate::cli) use self::serving::relay;

#[cfg(feature = "internet")]
mod serving {
    use std::io::ErrorKind;
    use std::time::Duration;

    use serde_json::json;
    use tickwire_iroh::{Relay, RelayIdentity, RelaySettings, StartError};

    use super::{Failure, Game, RelayOptions, Report};
    use crate::cli::interruption::Interruption;
    use crate::cli::online::options::resolve;
    use crate::cli::{Status, note};

    pub(in crate::cli) fn relay(game: &Game, options: &RelayOptions) -> Result<Report, Failure> {
        let interruption = Interruption::catch_all()?;
        let relay = start(options)?;
        let (ticket, address) = (relay.ticket(), relay.address());
        let public = ticket.address();
        if relay.is_local() && options.public.is_none() {
            note(if address.ip().is_loopback() {
                format!("Only this machine can reach it. For others, use --listen 0.0.0.0:{}", address.port())
            } else {
                format!(
                    "warning: {public} is a private address; for players elsewhere, name the public one with --public"
                )
            });
        }
        note(format_args!("Listening on {address}. Players must reach {public} by TCP and by UDP."));
        note(format_args!("To host, give the text below to: {} host --relay", game.invocation()));
        note(format_args!("Relay: {ticket}"));
        while interruption.signal().is_none() {
            if !relay.is_running() {
                return Err(Failure::new("the relay's server has failed"));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        let json = json!({ "address": address.to_string(), "public": public.to_string(), "relay": ticket.to_string() });
        Ok(Report::new(Status::Fine, json))
    }

    /// The identity is saved only once the relay has started, so that a failure changes nothing.
    fn start(options: &RelayOptions) -> Result<Relay, Failure> {
        let mut settings = RelaySettings::listening_on(resolve(&options.listen)?);
        settings.max_connections = options.max_connections.into();
        if let Some(public) = &options.public {
            let bad = |cause| Failure::new(format_args!("--public cannot be {public:?}: {cause}"));
            settings.public = Some(public.parse().map_err(bad)?);
        }
        let path = &options.identity;
        let (identity, change) = match RelayIdentity::load(path) {
            Ok(identity) if options.new_token => (identity.with_new_token(), Some("token")),
            Ok(identity) => (identity, None),
            Err(cause) if cause.kind() == ErrorKind::NotFound => (RelayIdentity::generate(), Some("identity")),
            Err(cause) => return Err(Failure::about(path, format_args!("{cause}; name another with --identity"))),
        };
        let relay = Relay::start(&identity, &settings).map_err(|error| match &error {
            StartError::Listen { cause, .. } if cause.kind() == ErrorKind::AddrNotAvailable => {
                Failure::new(format_args!("{error}; listen on 0.0.0.0, and name a public address with --public"))
            }
            _ => Failure::new(error),
        })?;
        if let Some(what) = change {
            let unwritable =
                |cause: std::io::Error| format!("cannot be written: {}; name another with --identity", cause.kind());
            identity.save(path).map_err(|cause| Failure::about(path, unwritable(cause)))?;
            note(format_args!(
                "Wrote a new {what} to {}. Keep that file, or codes end with a restart.",
                path.display()
            ));
        }
        Ok(relay)
    }
}
