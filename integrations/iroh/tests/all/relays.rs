//! Whom a relay admits, and what the others are told.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;

use tickwire_iroh::{Internet, Relay, RelayError, RelayIdentity, RelaySettings, RelayStatus, RelayTicket, StartError};
use tickwire_net::Transport;

use crate::{any_port, eventually, new_relay, peer, start};

/// Why a peer with this ticket is kept out, which is also why it cannot send.
fn refusal(ticket: &RelayTicket) -> RelayError {
    let transport = Internet::open(ticket).unwrap();
    let error = transport.wait_for_relay().unwrap_err();
    assert_eq!(transport.send_error(&transport.id()), Some(error.to_string()));
    error
}

#[test]
fn an_old_token_and_another_certificate_are_each_named() {
    let identity = RelayIdentity::generate();
    let relay = start(&identity.clone().with_new_token(), any_port());
    let address = relay.ticket().address();
    assert_eq!(refusal(&identity.ticket(address.clone())), RelayError::WrongToken(address.clone()));
    assert_eq!(refusal(&RelayIdentity::generate().ticket(address.clone())), RelayError::WrongPin(address.clone()));
}

#[test]
fn a_full_relay_says_so_until_a_peer_leaves() {
    let mut settings = RelaySettings::listening_on(any_port());
    settings.max_connections = 2;
    let relay = Relay::start(&RelayIdentity::generate(), &settings).unwrap();
    let (first, _second) = (peer(relay.ticket()), peer(relay.ticket()));
    assert_eq!(refusal(relay.ticket()), RelayError::Full(relay.ticket().address().clone()));

    let third = Internet::open(relay.ticket()).unwrap();
    assert!(third.wait_for_relay().is_err());
    drop(first);
    eventually("the third is admitted", || (third.monitor().relay_status() == RelayStatus::Connected).then_some(()));
}

#[test]
fn a_server_that_never_answers_is_unreachable() {
    let silent = TcpListener::bind(any_port()).unwrap();
    let _its_udp = std::net::UdpSocket::bind(silent.local_addr().unwrap());
    let error = refusal(&RelayIdentity::generate().ticket(silent.local_addr().unwrap().into()));
    assert!(error.to_string().ends_with("cannot be reached: it does not answer"), "{error}");
}

#[test]
fn a_saved_identity_keeps_its_ticket_and_is_private() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("relay.key");
    assert_eq!(RelayIdentity::load(&path).unwrap_err().kind(), ErrorKind::NotFound);
    let identity = RelayIdentity::generate();
    identity.save(&path).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&path).unwrap()) & 0o777, 0o600);

    let relay = start(&RelayIdentity::load(&path).unwrap(), any_port());
    assert_eq!(Internet::open(&identity.ticket(relay.address().into())).unwrap().wait_for_relay(), Ok(()));

    let text = fs::read_to_string(&path).unwrap();
    for (damaged, words) in
        [(&text[..text.len() / 2], "damaged"), (&text.replace("key 3", "key 4"), "damaged"), ("", "is not")]
    {
        fs::write(&path, damaged).unwrap();
        assert!(RelayIdentity::load(&path).unwrap_err().to_string().contains(words));
    }
}

#[test]
fn the_ticket_has_the_public_address() {
    let start_as = |public: &str| {
        let mut settings = RelaySettings::listening_on(any_port());
        settings.public = Some(public.parse().unwrap());
        Relay::start(&RelayIdentity::generate(), &settings)
    };
    let relay = start_as("relay.example").unwrap();
    assert_eq!(relay.ticket().address().to_string(), format!("relay.example:{}", relay.address().port()));
    assert!(!relay.is_local() && new_relay().is_local());
    assert_eq!(start_as("203.0.113.7:443").unwrap().ticket().address().to_string(), "203.0.113.7:443");
    assert!(matches!(start_as("0.0.0.0"), Err(StartError::Undialable(_))));
}

#[test]
fn a_port_that_is_taken_is_named() {
    let relay = new_relay();
    let error = Relay::start(&RelayIdentity::generate(), &RelaySettings::listening_on(relay.address())).unwrap_err();
    assert!(error.to_string().starts_with(&format!("cannot listen on {}: ", relay.address())), "{error}");
}
