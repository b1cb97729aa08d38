//! A peer that meets the others at a relay. A bad text, pin or token is found here, before the match begins.

use tickwire_iroh::{Internet, JoinCode, Monitor, RelayError, RelayStatus, RelayTicket};

use super::options::{PeerOptions, resolve};
use super::transport::{Address, Opened, PeerTransport, cannot_listen};
use crate::cli::Failure;

/// Tells the user when the relay goes and when it comes back.
pub(super) struct RelayWatch {
    monitor: Monitor,
    is_away: bool,
}

impl RelayWatch {
    pub(super) fn news(&mut self) -> Option<String> {
        let line = match self.monitor.relay_status() {
            RelayStatus::Failed(cause) if !self.is_away => format!("warning: {cause}; only direct links work for now"),
            RelayStatus::Connected if self.is_away => "the relay is back".into(),
            _ => return None,
        };
        self.is_away = !self.is_away;
        Some(line)
    }
}

pub(super) fn open_to_host(relay: &str, options: &PeerOptions) -> Result<(Opened, String), Failure> {
    let ticket: RelayTicket = relay.parse().map_err(Failure::new)?;
    let transport = connect(&ticket, options, "use the text that the relay prints now")?;
    let code = JoinCode::generate(ticket, transport.id());
    Ok((opened(transport, &code), format!("Join code: {code}")))
}

pub(super) fn open_to_join(code: &str, options: &PeerOptions) -> Result<(Opened, Address), Failure> {
    let code: JoinCode = code.parse().map_err(Failure::new)?;
    let transport = connect(code.relay(), options, "ask the host for a new code")?;
    Ok((opened(transport, &code), Address::Id(code.host().0)))
}

/// `if_stale` is what to do about a ticket that the relay no longer fits.
fn connect(ticket: &RelayTicket, options: &PeerOptions, if_stale: &str) -> Result<Internet, Failure> {
    if options.key.is_some() {
        return Err(Failure::new("a join code holds a key of its own; leave out --key"));
    }
    let transport = match options.listen.as_deref().map(resolve).transpose()? {
        Some(listen) => Internet::open_on(ticket, listen).map_err(|cause| cannot_listen(listen, &cause))?,
        None => Internet::open(ticket).map_err(|cause| Failure::new(format_args!("cannot open a socket: {cause}")))?,
    };
    transport.wait_for_relay().map_err(|cause| match cause {
        RelayError::WrongPin(_) | RelayError::WrongToken(_) => Failure::new(format_args!("{cause}; {if_stale}")),
        RelayError::Unreachable { .. } => Failure::new(format_args!("{cause}; is it running, with its port open?")),
        cause => Failure::new(cause),
    })?;
    Ok(transport)
}

fn opened(transport: Internet, code: &JoinCode) -> Opened {
    Opened {
        address: Address::Id(transport.id().0),
        key: code.key(),
        relay: Some(RelayWatch { monitor: transport.monitor(), is_away: false }),
        transport: PeerTransport::Internet(transport),
    }
}
