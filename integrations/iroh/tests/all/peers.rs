//! Datagrams between peers.

use std::collections::BTreeSet;
use std::time::Duration;

use tickwire_iroh::{Internet, PeerId, RelayIdentity, RelayStatus, Route};
use tickwire_net::Transport;

use crate::{any_port, eventually, new_relay, peer, start};

/// Sends until it arrives, as the driver would.
#[track_caller]
fn deliver(from: &mut Internet, to: &mut Internet, datagram: &[u8]) {
    let wanted = (from.id(), datagram.to_vec());
    eventually("a datagram arrives", || {
        from.send(&to.id(), datagram);
        std::iter::from_fn(|| to.receive()).find(|arrived| *arrived == wanted)
    });
}

#[track_caller]
fn go_direct(a: &mut Internet, b: &mut Internet) {
    deliver(a, b, b"hello");
    let is_direct = |from: &Internet, to: &Internet| from.monitor().route(&to.id()) == Some(Route::Direct);
    eventually("a direct route", || (is_direct(a, b) && is_direct(b, a)).then_some(()));
}

#[test]
fn two_peers_that_dial_each_other_at_once_both_get_through() {
    let relay = new_relay();
    for _ in 0..4 {
        let (mut a, mut b) = (peer(relay.ticket()), peer(relay.ticket()));
        a.send(&b.id(), b"from a");
        b.send(&a.id(), b"from b");
        assert_eq!(eventually("a hears", || a.receive()), (b.id(), b"from b".to_vec()));
        assert_eq!(eventually("b hears", || b.receive()), (a.id(), b"from a".to_vec()));
        go_direct(&mut a, &mut b);
        deliver(&mut b, &mut a, b"again");
    }
}

#[test]
fn a_burst_of_the_longest_datagrams_arrives_whole_and_a_longer_one_is_named() {
    let relay = new_relay();
    let (mut a, mut b) = (peer(relay.ticket()), peer(relay.ticket()));
    go_direct(&mut a, &mut b);
    let mut missing: BTreeSet<Vec<u8>> = (0..16).map(|number| vec![number; 1100]).collect();
    for datagram in &missing {
        a.send(&b.id(), datagram);
    }
    eventually("all arrive", || {
        missing.remove(&b.receive()?.1);
        missing.is_empty().then_some(())
    });
    assert_eq!(a.send_error(&b.id()), None);

    a.send(&b.id(), &[0; 2000]);
    assert_eq!(eventually("an error", || a.send_error(&b.id())), "a datagram of 2000 bytes is too long to send");
}

#[test]
fn what_is_sent_just_before_a_drop_arrives() {
    let relay = new_relay();
    let mut b = peer(relay.ticket());
    for _ in 0..4 {
        let mut a = peer(relay.ticket());
        let goodbye = (a.id(), b"goodbye".to_vec());
        deliver(&mut a, &mut b, b"hello");
        a.send(&b.id(), &goodbye.1);
        drop(a);
        eventually("the goodbye arrives", || b.receive().filter(|arrived| *arrived == goodbye));
    }
}

#[test]
fn a_peer_that_is_not_there_is_named() {
    let relay = new_relay();
    let mut a = peer(relay.ticket());
    let gone = peer(relay.ticket()).id();
    // The second is not even a public key, and the third is its own.
    for nobody in [gone, PeerId([2; 32]), a.id()] {
        a.send(&nobody, b"hello");
        assert!(a.send_error(&nobody).unwrap().starts_with(&format!("peer {nobody} is not at the relay")));
    }
}

#[test]
fn a_game_that_stops_reading_holds_a_bounded_number_of_datagrams() {
    let relay = new_relay();
    let (mut a, mut b) = (peer(relay.ticket()), peer(relay.ticket()));
    go_direct(&mut a, &mut b);
    for _ in 0..100 {
        for _ in 0..100 {
            a.send(&b.id(), b"unread");
        }
        deliver(&mut b, &mut a, b"the link is up");
    }
    drop(a);
    assert!((1..=4096).contains(&std::iter::from_fn(|| b.receive()).count()));
}

#[test]
fn direct_peers_outlive_the_relay_and_can_be_found_again_when_it_is_back() {
    let identity = RelayIdentity::generate();
    let relay = start(&identity, any_port());
    let (ticket, address) = (relay.ticket().clone(), relay.address());
    let (mut a, mut b) = (peer(&ticket), peer(&ticket));
    go_direct(&mut a, &mut b);

    drop(relay);
    let monitor = a.monitor();
    eventually("the relay is missed", || matches!(monitor.relay_status(), RelayStatus::Failed(_)).then_some(()));
    // For longer than a connection can be silent, and than an endpoint is given to return.
    for round in 0..12 {
        std::thread::sleep(Duration::from_millis(500));
        deliver(&mut a, &mut b, &[round]);
        assert_eq!((monitor.route(&b.id()), a.send_error(&b.id())), (Some(Route::Direct), None));
    }

    let _relay = start(&identity, address);
    let mut c = peer(&ticket);
    deliver(&mut c, &mut a, b"new");
    deliver(&mut b, &mut c, b"new");
    deliver(&mut b, &mut a, b"still here");
    assert_eq!(monitor.relay_status(), RelayStatus::Connected);
}

#[test]
fn a_transport_can_go_where_a_game_keeps_its_resources() {
    let relay = new_relay();
    let transport = std::sync::Arc::new(peer(relay.ticket()));
    let shared = transport.clone();
    assert_eq!(std::thread::spawn(move || shared.id()).join().unwrap(), transport.id());
}
