//! Tickets and codes as text.

use tickwire_iroh::{JoinCode, PeerId, RelayAddress, RelayIdentity, RelayTicket, TextError, TextKind};

fn code_at(address: &str) -> JoinCode {
    JoinCode::generate(RelayIdentity::generate().ticket(address.parse().unwrap()), PeerId([7; 32]))
}

#[test]
fn a_code_and_its_ticket_come_back_from_their_text_for_each_kind_of_address() {
    for address in ["127.0.0.1:7700", "[::1]:443", "relay.example:1", &format!("{0}.{0}.{0}:9", "a".repeat(49))] {
        let code = code_at(address);
        assert_eq!(code.to_string().parse(), Ok(code.clone()));
        assert_eq!(code.relay().to_string().parse::<RelayTicket>().unwrap().address().to_string(), address);
    }
}

#[test]
fn a_code_is_read_however_it_is_pasted() {
    let code = code_at("127.0.0.1:7700");
    let text = code.to_string();
    let (front, back) = text.split_at(60);
    for pasted in [
        format!("  {text}\r\n"),
        format!("\"{text}\"."),
        format!("“{text}”"),
        format!("`{text}`"),
        format!("Join code: {text}"),
        format!("│{front}│\n│{back}   │"),
        format!("{front}\u{200b}{back}"),
        text.to_uppercase(),
        text.replace('0', "O").replace('1', "l"),
    ] {
        assert_eq!(pasted.parse(), Ok(code.clone()), "{pasted}");
    }
}

#[test]
fn every_cut_and_every_wrong_character_is_noticed() {
    let text = code_at("127.0.0.1:7700").to_string();
    let body = "twjoin_".len();
    for at in 0..text.len() {
        let cut = if at < body { TextError::NoPrefix(TextKind::Join) } else { TextError::CutShort(TextKind::Join) };
        assert_eq!(text[..at].parse::<JoinCode>(), Err(cut));
        assert_eq!(text[at + 1..].parse::<JoinCode>(), Err(TextError::NoPrefix(TextKind::Join)));
        for wrong in "0123456789abcdefghjkmnpqrstuvwxyz".chars().filter(|&wrong| !text[at..].starts_with(wrong)) {
            let error = format!("{}{wrong}{}", &text[..at], &text[at + 1..]).parse::<JoinCode>().unwrap_err();
            // The first characters hold the length.
            assert!(at < body + 4 || error == TextError::Mistyped(TextKind::Join), "{at}: {error}");
        }
    }
}

#[test]
fn a_ticket_and_a_code_are_told_apart() {
    let code = code_at("127.0.0.1:7700");
    let as_code = code.relay().to_string().parse::<JoinCode>().unwrap_err();
    assert_eq!(as_code.to_string(), "this is a relay's text, and a join code is needed here");
    assert_eq!(code.to_string().parse::<RelayTicket>(), Err(TextError::OtherKind { wanted: TextKind::Relay }));
}

#[test]
fn each_code_has_a_key_of_its_own_which_debug_does_not_show() {
    let code = code_at("127.0.0.1:7700");
    let other = JoinCode::generate(code.relay().clone(), code.host());
    assert_ne!(code, other);
    assert_eq!(format!("{code:?}"), format!("{other:?}"));
    assert_eq!(format!("{code:?}"), format!("{:?}", code_at("127.0.0.1:7700")));
    assert_eq!(code.leading_to(PeerId([8; 32])).host(), PeerId([8; 32]));
    assert_eq!(code.leading_to(PeerId([8; 32])).leading_to(code.host()), code);
}

#[test]
fn an_address_is_a_host_and_perhaps_a_port() {
    for (text, read) in [("Relay.Example", "relay.example:0"), ("::1", "[::1]:0"), ("[::1]", "[::1]:0")] {
        assert_eq!(text.parse::<RelayAddress>().unwrap().to_string(), read);
    }
    for bad in ["", "a b", "a:99999", "https://a", "a/b", "user@a", "1.2.3.4.5", &"a.".repeat(100)] {
        assert!(bad.parse::<RelayAddress>().is_err(), "{bad}");
    }
}

/// Its bytes were put together apart from the crate.
#[test]
fn a_code_of_the_first_version_is_still_read_and_written() {
    let text = "twjoin_05bge1r70w3ge1r70w3ge1r70w3ge1r70w3ge1r70w3ge1r70w3ge1r0041061050r3gg2\
        8a1c60t3gf144gj289144gj289144gj289142ga1850m2ga1850mf1813z00003k5wkc60";
    let code: JoinCode = text.parse().unwrap();
    assert_eq!((code.host(), code.relay().address().to_string()), (PeerId([7; 32]), "127.0.0.1:7700".into()));
    assert_eq!(code.to_string(), text);
}

/// The host's id, the secret, the pin, the token and the port.
const BEFORE_HOST: usize = 32 + 16 + 16 + 10 + 2;

/// A body as a join code with the right checksum.
fn sealed(body: &[u8]) -> String {
    let mut bytes = [&[1, body.len() as u8 + 6], body].concat();
    bytes.extend(&blake3::hash(&[b"twjoin_", &bytes[..]].concat()).as_bytes()[..4]);
    let mut base32 = data_encoding::Specification::new();
    base32.symbols.push_str("0123456789abcdefghjkmnpqrstvwxyz");
    format!("twjoin_{}", base32.encoding().unwrap().encode(&bytes))
}

#[test]
fn an_intact_code_of_any_bytes_is_refused_or_means_the_same_when_it_is_written_again() {
    let cases = std::env::var("TICKWIRE_SEEDS").map_or(5000, |count| count.parse().unwrap());
    let pieces: [&[u8]; 12] =
        [b"a", b".", b"0x7f", b"1", b"[", b"::1]", b"%2e", b"xn--", "é".as_bytes(), b"-", b":", b"\xff"];
    let mut read = 0;
    for seed in 0..cases {
        let mut dice = tickwire_sim::Dice::new(seed, "test", "code", 0);
        let mut body: Vec<u8> = (0..BEFORE_HOST).map(|_| dice.below(256) as u8).collect();
        body.push([0, 0, 4, 6, 9][dice.below(5) as usize]);
        for _ in 0..dice.below(12) {
            body.extend(pieces[dice.below(12) as usize]);
        }
        body.truncate(if dice.below(8) == 0 { dice.below(100) as usize } else { usize::MAX });
        match sealed(&body).parse::<JoinCode>() {
            Ok(code) => {
                assert_eq!(code.to_string().parse(), Ok(code), "seed {seed}");
                read += 1;
            }
            Err(cause) => assert_eq!(cause, TextError::OtherRelease(TextKind::Join), "seed {seed}"),
        }
    }
    assert!(read > cases / 50, "only {read} were read");
}
