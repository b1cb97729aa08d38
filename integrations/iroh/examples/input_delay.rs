//! Measures how late inputs arrive over a transport. Both ends must be on one machine, since they share its clock.
//!
//! ```sh
//! input_delay receive ADDRESS      # or the relay's TEXT; prints the TARGET to send to, and then the figures
//! input_delay send TARGET
//! ```
//!
//! Each end sends 60 datagrams a second, of the greatest length. As in the driver, each repeats the inputs before it,
//! so an input has arrived when any datagram from then on has.

use std::error::Error;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use tickwire_iroh::{Internet, JoinCode, RelayTicket};
use tickwire_net::{Transport, Udp};

const TICK: Duration = Duration::from_micros(16_667);
/// The inputs before these are not counted, so that the route has settled.
const MEASURED: std::ops::Range<u32> = 180..780;
const DATAGRAM_BYTES: usize = 1100;
const TIME_LIMIT: Duration = Duration::from_secs(25);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["receive", place] if place.contains(':') => {
            let socket = Udp::bind(place)?;
            println!("Target: {}", socket.address()?);
            receive(socket)
        }
        ["receive", text] => {
            let ticket: RelayTicket = text.parse()?;
            let transport = Internet::open(&ticket)?;
            transport.wait_for_relay()?;
            println!("Target: {}", JoinCode::generate(ticket, transport.id()));
            receive(transport)
        }
        ["send", address] if address.contains(':') => send(Udp::bind("0.0.0.0:0")?, &address.parse()?),
        ["send", code] => {
            let code: JoinCode = code.parse()?;
            let transport = Internet::open(code.relay())?;
            transport.wait_for_relay()?;
            send(transport, &code.host())
        }
        _ => Err("usage: input_delay receive ADDRESS|TEXT, or input_delay send TARGET".into()),
    }
}

fn clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// A datagram has its input's number, and the time at which input 0 was given.
fn send<T: Transport>(mut transport: T, to: &T::Address) -> Result<(), Box<dyn Error>> {
    let began = clock();
    for number in 0..MEASURED.end + 30 {
        sleep((began + TICK * number).saturating_sub(clock()));
        let mut datagram = [&number.to_le_bytes()[..], &began.as_nanos().to_le_bytes()].concat();
        datagram.resize(DATAGRAM_BYTES, 0);
        transport.send(to, &datagram);
        while transport.receive().is_some() {}
    }
    Ok(())
}

fn receive(mut transport: impl Transport) -> Result<(), Box<dyn Error>> {
    let opened = Instant::now();
    let mut delays = Vec::new();
    let mut next = MEASURED.start;
    while next < MEASURED.end {
        if opened.elapsed() > TIME_LIMIT {
            return Err(format!("only {} of {} inputs arrived", delays.len(), MEASURED.len()).into());
        }
        let Some((from, datagram)) = transport.receive() else {
            sleep(Duration::from_micros(250));
            continue;
        };
        let (&number, rest) = datagram.split_first_chunk().ok_or("a short datagram")?;
        let began = Duration::from_nanos_u128(u128::from_le_bytes(*rest.first_chunk().ok_or("a short datagram")?));
        while next <= u32::from_le_bytes(number) && next < MEASURED.end {
            delays.push(clock().saturating_sub(began + TICK * next));
            next += 1;
        }
        transport.send(&from, &datagram);
    }
    delays.sort();
    let percentile = |percent: usize| delays[delays.len() * percent / 100].as_secs_f64() * 1000.0;
    println!("median {:.1} ms, 99th percentile {:.1} ms", percentile(50), percentile(99));
    Ok(())
}
