//! What is particular to real sockets. They are on loopback, and nothing is sent from one that is not.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use tickwire_net::*;
use tickwire_sim::*;

use crate::fixture::*;

#[test]
fn a_host_beyond_loopback_needs_a_key_or_an_open_match() {
    let host = |address: &str, change: fn(&mut Settings)| {
        Driver::host(foundry(0, 0), Udp::bind(address).unwrap(), &settings(change))
            .map(drop)
            .map_err(|it| it.to_string())
    };
    assert!(host("0.0.0.0:0", |_| {}).unwrap_err().contains("beyond loopback with no key"));
    assert!(host("0.0.0.0:0", |own| own.key = MatchKey::new("")).is_err());
    assert_eq!(host("0.0.0.0:0", |own| own.key = MatchKey::new("sesame")), Ok(()));
    assert_eq!(host("0.0.0.0:0", |own| own.is_open = true), Ok(()));
    assert_eq!(host("127.0.0.1:0", |_| {}), Ok(()));
}

#[test]
fn an_ipv6_socket_names_an_ipv4_peer_by_an_address_that_ipv4_peers_can_use() {
    // Not every machine has IPv6.
    let Ok(mut both) = Udp::bind("[::ffff:127.0.0.1]:0") else { return };
    let mut plain = Udp::bind("127.0.0.1:0").unwrap();
    let receive = |socket: &mut Udp| {
        let mut tries = (0..5000).inspect(|_| std::thread::sleep(Duration::from_millis(1)));
        tries.find_map(|_| socket.receive()).unwrap()
    };
    let both_address = SocketAddr::from((Ipv4Addr::LOCALHOST, both.address().unwrap().port()));
    plain.send(&both.address().unwrap(), b"there");
    assert_eq!(receive(&mut both), (plain.address().unwrap(), b"there".to_vec()));
    both.send(&plain.address().unwrap(), b"back");
    assert_eq!(receive(&mut plain), (both_address, b"back".to_vec()));
}

#[test]
fn a_joiner_whose_socket_cannot_send_says_so() {
    let mut hasty = Settings::playing([PlayerId(1)]);
    hasty.timeout = Duration::from_millis(100);
    // An IPv4 socket refuses an IPv6 address, so nothing is sent.
    let socket = Udp::bind("127.0.0.1:0").unwrap();
    let mut joiner = Driver::join(&Rules::standard(), socket, "[::1]:9".parse().unwrap(), &hasty).unwrap();
    let mut tries = (0..5000).inspect(|_| std::thread::sleep(Duration::from_millis(1)));
    let told = tries.find_map(|_| joiner.advance().err()).unwrap().to_string();
    assert!(
        told.starts_with("cannot reach the match: cannot send from 127.0.0.1:") && told.contains("[::1]:9"),
        "{told}"
    );
}
