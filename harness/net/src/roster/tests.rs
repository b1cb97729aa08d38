//! The rules of voting, in the corners that a match seldom reaches by chance.

use tickwire_sim::{Dice, Level, Rules};

use super::*;
use crate::{Departure, Notice};

fn joiner(players: &[u64]) -> Joiner {
    Joiner { players: players.iter().copied().map(PlayerId).collect(), is_returning: false, address: None }
}

fn joining(peer: u64, players: &[u64]) -> Vote {
    Vote { joining: [(PeerId(peer), joiner(players))].into(), ..Vote::default() }
}

fn removing(peers: &[u64], why: Departure) -> Vote {
    Vote { removed: peers.iter().map(|&peer| (PeerId(peer), why)).collect(), ..Vote::default() }
}

/// Peer N has player N, and they joined in that order.
fn roster_of(peers: u64) -> Roster {
    let world = World::with_seats(Rules::standard().compile(&Level::new("empty")).unwrap(), 0, 0);
    let first = Roster::first(&world, PeerId(0), &Settings::playing([PlayerId(0)])).unwrap();
    (1..peers).fold(first, |roster, peer| roster.after(&joining(peer, &[peer])))
}

#[test]
fn votes_merge_to_the_same_in_any_order_and_lose_nothing() {
    let mut dice = Dice::new(1, "test", "votes", 0);
    let mut any = || {
        let mut below = |bound| u64::from(dice.below(bound));
        let why = [Departure::Lost, Departure::Quit, Departure::Kicked, Departure::Desynced][below(4) as usize];
        let flags = [None, Some(false), Some(true)];
        Vote {
            joining: joining(below(2), &[below(3)]).joining,
            last_tick: Some(below(4)).filter(|&tick| tick > 0),
            begin: below(2) == 0,
            confirm: below(2) == 0,
            is_paused: flags[below(3) as usize],
            is_locked: flags[below(3) as usize],
            max_players: Some(below(4) as u8).filter(|&most| most > 0),
            ..removing(&[below(2)], why)
        }
    };
    let merged = |votes: &[&Vote]| {
        let mut all = Vote::default();
        votes.iter().for_each(|vote| all.merge(vote, true));
        all
    };
    for _ in 0..300 {
        let [a, b, c] = [any(), any(), any()];
        assert_eq!(merged(&[&a, &a]), a);
        assert_eq!(merged(&[&a, &b, &c]), merged(&[&c, &merged(&[&b, &a])]));
    }
}

#[test]
fn an_absent_members_seats_go_only_to_a_peer_with_just_its_players_in_any_order() {
    let lost = roster_of(1).after(&joining(1, &[1, 2])).after(&removing(&[1], Departure::Lost));
    for players in [&[1][..], &[1, 3], &[3, 4], &[1, 2, 3]] {
        assert_eq!(lost.after(&joining(9, players)).lobby().idle, [1, 2].map(PlayerId));
    }
    let back = lost.after(&joining(9, &[2, 1]));
    assert_eq!(back.member(PeerId(9)).unwrap().players(), [2, 1].map(PlayerId));
    assert_eq!((back.seat_of(PlayerId(2)), back.absent.len()), (Some(2), 0));
}

#[test]
fn one_who_is_back_as_their_time_runs_out_never_leaves_unless_they_are_kicked() {
    let lost = roster_of(3).after(&removing(&[2], Departure::Lost));
    let ending = |why| lost.after(&Vote { tick: 9, joining: joining(9, &[2]).joining, ..removing(&[2], why) });
    assert_eq!((ending(Departure::Lost).controls, ending(Departure::Lost).players().len()), (vec![], 3));
    assert_eq!(ending(Departure::Kicked).controls, [Control::Leave { seat: 2 }]);
}

#[test]
fn a_lock_and_every_kick_last_through_later_votes() {
    let kicked = roster_of(4).after(&removing(&[2], Departure::Kicked)).after(&removing(&[3], Departure::Kicked));
    let locked = kicked.after(&Vote { is_locked: Some(true), ..Vote::default() }).after(&Vote::default());
    let refusals = [2, 3, 4].map(|player| locked.refusal(&joiner(&[player])));
    assert!(matches!(refusals, [Some(JoinReject::Kicked(_)), Some(JoinReject::Kicked(_)), Some(JoinReject::Locked)]));
}

#[test]
fn the_last_seat_can_be_taken_and_no_more() {
    let roster = roster_of(2).after(&Vote { max_players: Some(3), ..Vote::default() });
    assert!(roster.refusal(&joiner(&[7])).is_none() && roster.refusal(&joiner(&[7, 8])).is_some());
    let over = roster.after(&Vote { max_players: Some(1), ..Vote::default() });
    assert!(over.refusal(&joiner(&[])).is_none(), "a server takes no seat");
}

#[test]
fn only_a_minority_that_has_lost_peers_is_provisional_and_newcomers_do_not_end_that() {
    let minority = roster_of(3).after(&removing(&[0, 1], Departure::Lost));
    assert!(minority.is_provisional() && minority.after(&joining(7, &[7])).after(&joining(8, &[8])).is_provisional());
    let level = roster_of(2).after(&removing(&[0], Departure::Lost));
    assert!(level.after(&joining(7, &[7])).is_provisional());
    let confirmed = minority.after(&Vote { confirm: true, ..Vote::default() });
    assert!(!confirmed.after(&Vote::default()).is_provisional());
    assert!(!roster_of(3).after(&removing(&[0, 1], Departure::Quit)).is_provisional());
}

#[test]
fn of_two_provisional_parts_the_one_that_had_the_majority_later_wins() {
    let early = roster_of(7).after(&removing(&[3, 4, 5, 6], Departure::Lost));
    let late = roster_of(7).after(&removing(&[0, 1, 2], Departure::Lost)).after(&removing(&[5, 6], Departure::Lost));
    assert!(early.is_provisional() && late.is_provisional() && late.rank() > early.rank());
}

#[test]
fn other_players_who_joined_another_part_in_the_same_turn_are_told_apart() {
    let [ours, theirs] = [7, 8].map(|peer| roster_of(2).after(&joining(peer, &[peer])));
    let mut notices = Vec::new();
    ours.announce_changes(&theirs, 0, &[].into(), &mut notices);
    assert!(matches!(notices[..], [Notice::PeerLeft { .. }, Notice::PeerJoined { .. }]), "{notices:?}");
}

#[test]
fn a_roster_that_no_votes_could_make_is_invalid() {
    let faults: [fn(&mut Roster); 6] = [
        |roster| roster.members[1].seats[0].number = 0,
        |roster| roster.members[1].seats[0].number = limits::SEATS as u8,
        |roster| roster.max_players = limits::SEATS as u8 + 1,
        |roster| roster.timeout = Duration::ZERO,
        |roster| roster.idle_after = Duration::MAX,
        |roster| roster.absent = vec![Member { id: PeerId(9), join_order: 9, seats: Vec::new() }; MAX_MEMBERS],
    ];
    assert!(roster_of(limits::SEATS as u64).is_valid());
    for (at, fault) in faults.into_iter().enumerate() {
        let mut roster = roster_of(2);
        fault(&mut roster);
        assert!(!roster.is_valid(), "fault {at}");
    }
}
