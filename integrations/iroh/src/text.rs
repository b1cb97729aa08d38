//! Bytes as one word that survives being pasted into a chat and out again.
//!
//! The word is a prefix and then, in Crockford's base 32: a version, the length of the whole, the body and a checksum.

use std::fmt;
use std::sync::LazyLock;

use data_encoding::{Encoding, Specification};

const VERSION: u8 = 1;
const HEADER_BYTES: usize = 2;
const CHECKSUM_BYTES: usize = 4;
/// Base 32 has five bytes in each eight characters.
const GROUP_CHARACTERS: usize = 8;

static BASE32: LazyLock<Encoding> = LazyLock::new(|| {
    let mut specification = Specification::new();
    specification.symbols.push_str("0123456789abcdefghjkmnpqrstvwxyz");
    specification.translate.from.push_str("oil");
    specification.translate.to.push_str("011");
    specification.encoding().expect("the alphabet has 32 symbols")
});

/// Which of the two texts is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    /// A [`RelayTicket`](crate::RelayTicket).
    Relay,
    /// A [`JoinCode`](crate::JoinCode).
    Join,
}

impl TextKind {
    fn prefix(self) -> &'static str {
        match self {
            Self::Relay => "twrelay_",
            Self::Join => "twjoin_",
        }
    }

    fn other(self) -> Self {
        match self {
            Self::Relay => Self::Join,
            Self::Join => Self::Relay,
        }
    }
}

impl fmt::Display for TextKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Relay => "relay's text",
            Self::Join => "join code",
        })
    }
}

/// Why a text cannot be read. No message quotes the text, which is a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum TextError {
    /// Its beginning is missing, or it is something else altogether.
    #[error("this is not a {0}, or its beginning is cut off or mistyped: one begins with {prefix}", prefix = .0.prefix())]
    NoPrefix(TextKind),
    /// It is a join code where a relay's text was wanted, or the other way round.
    #[error("this is a {}, and a {wanted} is needed here", wanted.other())]
    OtherKind { wanted: TextKind },
    /// It has fewer characters than it says.
    #[error("the {0} is cut short; copy the whole of it")]
    CutShort(TextKind),
    /// Its checksum is wrong.
    #[error("the {0} is mistyped: its checksum does not match; copy it again")]
    Mistyped(TextKind),
    /// It is intact, but not in a form that this release reads.
    #[error("the {0} was made by another release, and this one cannot read it")]
    OtherRelease(TextKind),
}

fn checksum(kind: TextKind, bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let mut checksum = [0; CHECKSUM_BYTES];
    blake3::Hasher::new().update(kind.prefix().as_bytes()).update(bytes).finalize_xof().fill(&mut checksum);
    checksum
}

pub(crate) fn encode(kind: TextKind, body: &[u8]) -> String {
    let length = u8::try_from(HEADER_BYTES + body.len() + CHECKSUM_BYTES).expect("a relay's name is bounded");
    let mut bytes = [&[VERSION, length], body].concat();
    bytes.extend(checksum(kind, &bytes));
    format!("{}{}", kind.prefix(), BASE32.encode(&bytes))
}

/// The body of a pasted text. Case, what comes before the prefix, spaces and punctuation are all ignored.
pub(crate) fn decode(kind: TextKind, pasted: &str) -> Result<Vec<u8>, TextError> {
    let pasted = pasted.to_ascii_lowercase();
    let Some((_, rest)) = pasted.split_once(kind.prefix()) else {
        let is_other = pasted.contains(kind.other().prefix());
        return Err(if is_other { TextError::OtherKind { wanted: kind } } else { TextError::NoPrefix(kind) });
    };
    let symbols: Vec<u8> = rest.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let mistyped = |_| TextError::Mistyped(kind);
    let header = BASE32.decode(symbols.get(..GROUP_CHARACTERS).ok_or(TextError::CutShort(kind))?).map_err(mistyped)?;
    if symbols.len() < BASE32.encode_len(header[1].into()) {
        return Err(TextError::CutShort(kind));
    }
    let bytes = BASE32.decode(&symbols).map_err(mistyped)?;
    match bytes.split_last_chunk().filter(|(checked, sum)| checksum(kind, checked) == **sum) {
        Some(([VERSION, _, body @ ..], _)) => Ok(body.to_vec()),
        Some(_) => Err(TextError::OtherRelease(kind)),
        None => Err(TextError::Mistyped(kind)),
    }
}
