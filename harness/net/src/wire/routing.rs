//! Peers that cannot reach each other talk through those that reach both.
//!
//! Each peer tells the others who hears it directly, and sends along a shortest chain of such links. A peer that forwards
//! picks the next step by its own lights, so a count of hops ends any loop while their news differs.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::envelope::Header;
use super::{Address, Connections, Message, PeerId};
use crate::roster::MAX_MEMBERS;

impl Connections {
    /// Finds a way to each peer that has not heard us directly within `timeout`.
    pub(crate) fn update_routes(&mut self, timeout: Duration) {
        let is_direct = self.links.iter().filter(|(_, link)| link.path.is_direct(self.now, timeout));
        let neighbours: Vec<PeerId> = is_direct.map(|(&peer, _)| peer).collect();
        let mut first_steps = BTreeMap::new();
        if neighbours.len() < self.links.len() {
            let mut frontier: VecDeque<(PeerId, PeerId)> = neighbours.iter().map(|&peer| (peer, peer)).collect();
            while let Some((peer, first_step)) = frontier.pop_front() {
                if let Some(link) = self.links.get(&peer).filter(|_| !first_steps.contains_key(&peer)) {
                    first_steps.insert(peer, first_step);
                    frontier.extend(link.neighbours.iter().map(|&next| (next, first_step)));
                }
            }
        }
        for (peer, link) in &mut self.links {
            link.forwarder = first_steps.get(peer).copied().filter(|first_step| first_step != peer);
            if link.neighbours_sent != neighbours && !link.reliable.is_congested() {
                link.neighbours_sent.clone_from(&neighbours);
                link.reliable.send(&Message::Neighbours(neighbours.clone()));
            }
        }
    }

    /// Where a datagram for a peer goes first.
    pub(crate) fn next_hop(&self, to: PeerId) -> Option<Address> {
        let link = self.links.get(&to)?;
        link.forwarder.and_then(|peer| self.links.get(&peer)).unwrap_or(link).address.clone()
    }

    /// Passes on a datagram that is for another peer, and says whether it could.
    pub(super) fn forward(&mut self, header: Header, body: &[u8], from: &[u8]) -> bool {
        let Some(address) = self.next_hop(header.to).filter(|address| address != from) else { return false };
        if usize::from(header.hops) >= MAX_MEMBERS {
            return false;
        }
        self.transmit(&address, Header { hops: header.hops + 1, ..header }, body);
        true
    }
}
