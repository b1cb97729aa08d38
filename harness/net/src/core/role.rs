//! What a peer is in its match, with the state that goes with that.

use super::seeking::Follower;
use crate::DriverError;
use crate::epoch::Epoch;
use crate::replica::Replica;

pub(super) enum Role {
    /// It plays and votes.
    Member { epoch: Box<Epoch>, replica: Box<Replica> },
    /// It runs the agreed ticks that one member streams to it. It has no replica until its first snapshot has come.
    Follower { follower: Box<Follower>, replica: Option<Box<Replica>> },
    /// It has left, or could not go on.
    Left { error: Option<DriverError>, replica: Option<Box<Replica>> },
}

impl Default for Role {
    fn default() -> Self {
        Self::Left { error: None, replica: None }
    }
}

impl Role {
    pub(super) fn is_member(&self) -> bool {
        matches!(self, Self::Member { .. })
    }

    pub(super) fn replica(&self) -> Option<&Replica> {
        match self {
            Self::Member { replica, .. } => Some(replica),
            Self::Follower { replica, .. } | Self::Left { replica, .. } => replica.as_deref(),
        }
    }

    pub(super) fn replica_mut(&mut self) -> Option<&mut Replica> {
        match self {
            Self::Member { replica, .. } => Some(replica),
            Self::Follower { replica, .. } | Self::Left { replica, .. } => replica.as_deref_mut(),
        }
    }

    /// Ends this role, and gives the replica for the next one to hold.
    pub(super) fn take_replica(&mut self) -> Option<Box<Replica>> {
        match std::mem::take(self) {
            Self::Member { replica, .. } => Some(replica),
            Self::Follower { replica, .. } | Self::Left { replica, .. } => replica,
        }
    }

    /// Takes a member out of its epoch. It counts as having left until it is given the next.
    pub(super) fn take_epoch(&mut self) -> Option<Box<Epoch>> {
        match std::mem::take(self) {
            Self::Member { epoch, replica } => {
                *self = Self::Left { error: None, replica: Some(replica) };
                Some(epoch)
            }
            other => {
                *self = other;
                None
            }
        }
    }
}
