//! Why a driver cannot start or go on.

use std::time::Duration;

use tickwire_replay::Difference;
use tickwire_sim::{PlayerId, RewindError, VersionMismatch};

/// Why a driver cannot start or go on.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DriverError {
    /// The players or settings cannot make a match.
    #[error("the match cannot start: {0}")]
    Setup(&'static str),
    /// A player was named who is not at this peer.
    #[error("player {} does not play on this peer", .0.0)]
    NotLocal(PlayerId),
    /// Only a peer that is playing can do that.
    #[error("this peer is not playing in the match")]
    NotPlaying,
    /// The match will not have this peer.
    #[error("cannot join the match: {0}")]
    Refused(#[from] JoinRefusal),
    /// No peer of the match answered.
    #[error("no peer of the match answered for {:.1} s", .0.as_secs_f32())]
    NoAnswer(Duration),
    /// A level or a state from a peer cannot be used.
    #[error("what a peer sent cannot be used: {0}")]
    BadTransfer(String),
    /// ggrs refused something.
    #[error("ggrs: {0}")]
    Session(String),
    /// A tick was needed that is no longer kept.
    #[error(transparent)]
    Rewind(#[from] RewindError),
    /// A level was given that this peer's rules cannot run.
    #[error("the level was compiled with other rules: {0}")]
    OtherRules(String),
    /// No peer answered, and the transport knows why.
    #[error("cannot reach the match: {0}")]
    Unreachable(String),
    /// A peer is heard, but the level, the state or a vote does not get across.
    #[error("a peer answers, but longer datagrams do not get through; the path must carry 500 bytes")]
    Blocked,
    /// Each time that this peer took the match's state, it soon differed again.
    #[error("this peer went out of sync {0} times in a row, so it has given up")]
    KeepsDesyncing(u32),
    /// A player kicked this peer.
    #[error("this peer was kicked from the match")]
    Kicked,
    /// A player was named who is not in the match, or is at this peer.
    #[error("player {} does not play on another peer", .0.0)]
    NotRemote(PlayerId),
    /// A number is past its limit.
    #[error("{what} can be up to {most}, and this is {given}")]
    #[non_exhaustive]
    #[allow(missing_docs)]
    TooLarge { what: &'static str, most: usize, given: usize },
}

impl DriverError {
    pub(crate) fn check_limit(what: &'static str, most: usize, given: usize) -> Result<(), Self> {
        if given <= most { Ok(()) } else { Err(Self::TooLarge { what, most, given }) }
    }
}

impl From<ggrs::GgrsError> for DriverError {
    fn from(cause: ggrs::GgrsError) -> Self {
        Self::Session(cause.to_string())
    }
}

/// What keeps a peer out of a match.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
#[doc(alias("ConnectionRejected"))]
pub enum JoinRefusal {
    /// The match has another key.
    #[error("it has another key")]
    Key,
    /// The match is of a release whose datagrams this one cannot read.
    #[error("it uses network protocol {theirs}, and this build uses {ours}")]
    #[non_exhaustive]
    Protocol { theirs: u8, ours: u8 },
    /// The match is of another game or version.
    #[error(transparent)]
    Version(#[from] VersionMismatch),
    /// The match has another level. In each difference `a` is the match's value and `b` is this peer's.
    #[error("it has another level: {}", listed(differences))]
    #[non_exhaustive]
    Level { differences: Vec<Difference> },
    /// The match has too few free seats.
    #[error("it is full: it has too few free seats")]
    Full,
    /// One of this peer's players is at another peer, which is still there.
    #[error("player {} is already playing in it", .0.0)]
    AlreadyPlaying(PlayerId),
    /// The match has reached its last tick.
    #[error("it is over")]
    Over,
    /// The match takes nobody new.
    #[error("it is locked")]
    Locked,
    /// One of this peer's players was kicked from the match.
    #[error("player {} was kicked from it", .0.0)]
    Kicked(PlayerId),
}

fn listed(differences: &[Difference]) -> String {
    const SHOWN: usize = 3;
    if let Some(name) = differences.iter().find(|found| found.table == "name").filter(|_| differences.len() > SHOWN) {
        return format!("it is {:.80} there and {:.80} here", name.a.to_string(), name.b.to_string());
    }
    let one = |found: &Difference| {
        let field = if found.field == "*" { String::new() } else { format!(" {}", found.field) };
        format!("{}{field} is {:.80} there and {:.80} here", found.record(), found.a.to_string(), found.b.to_string())
    };
    let mut parts: Vec<String> = differences.iter().take(SHOWN).map(one).collect();
    if differences.len() > SHOWN {
        parts.push(format!("and {} more", differences.len() - SHOWN));
    }
    parts.join("; ")
}
