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
