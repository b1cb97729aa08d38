//! The reliable channel of one link, on `renet`.
//!
//! Messages are cut into small fragments here, and handed over only as fast as they are acknowledged. So a snapshot of
//! any size has a bounded window, and renet's own slicing, which trusts the sender's counts, is never used.

use std::collections::VecDeque;
use std::time::Duration;

use miniz_oxide::{deflate, inflate};
use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use super::codec::{LARGE_BYTES, decode_large};
use super::{Message, encode};

const FRAGMENT_BYTES: usize = 1000;
/// The most bytes sent in one call, which makes about a megabyte a second.
const BURST_BYTES: u64 = 16_000;
/// The most that is sent and not yet acknowledged, on each stream.
const WINDOW_BYTES: usize = 128 << 10;
/// The most that can wait behind a lost fragment.
const BACKLOG_BYTES: usize = 16 << 20;
/// The kinds of renet packet that carry whole fragments, and acknowledgements.
const PACKET_KINDS: [u8; 2] = [0, 4];

struct StreamConfig {
    resend_time: Duration,
    max_message_bytes: usize,
}

/// The urgent stream and the bulk one. Each is a channel to renet.
const STREAMS: [StreamConfig; 2] = [
    StreamConfig { resend_time: Duration::from_millis(80), max_message_bytes: 1 << 20 },
    StreamConfig { resend_time: Duration::from_millis(300), max_message_bytes: LARGE_BYTES },
];
const URGENT: usize = 0;
const BULK: usize = 1;

#[derive(Default)]
struct Stream {
    /// Each begins with a byte that says whether it ends its message.
    unsent: VecDeque<Vec<u8>>,
    partial: Vec<u8>,
    /// The bytes that were in flight after the last call, and for how long none of them has been acknowledged.
    in_flight: usize,
    blocked_for: Duration,
}

pub(crate) struct ReliableChannel {
    renet: RenetClient,
    streams: [Stream; 2],
}

impl ReliableChannel {
    pub(super) fn new() -> Self {
        let channels = |max_memory_usage_bytes: usize| {
            let channel = |(&StreamConfig { resend_time, .. }, channel_id)| ChannelConfig {
                channel_id,
                max_memory_usage_bytes,
                send_type: SendType::ReliableOrdered { resend_time },
            };
            STREAMS.iter().zip(0..).map(channel).collect()
        };
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: BURST_BYTES,
            client_channels_config: channels(WINDOW_BYTES),
            server_channels_config: channels(BACKLOG_BYTES),
        });
        renet.set_connected();
        Self { renet, streams: Default::default() }
    }

    pub(crate) fn send(&mut self, message: &Message) {
        let channel = usize::from(message.is_bulk());
        let bytes = encode(message);
        let bytes = if channel == BULK { deflate::compress_to_vec(&bytes, 1) } else { bytes };
        let count = bytes.len().div_ceil(FRAGMENT_BYTES);
        let fragments =
            bytes.chunks(FRAGMENT_BYTES).zip(1..).map(|(fragment, at)| [&[u8::from(at == count)], fragment].concat());
        self.streams[channel].unsent.extend(fragments);
    }

    /// Whether everything sent has been acknowledged.
    pub(crate) fn is_flushed(&self) -> bool {
        let is_empty = |(stream, channel): (&Stream, u8)| {
            stream.unsent.is_empty() && self.renet.channel_available_memory(channel) == WINDOW_BYTES
        };
        self.streams.iter().zip(0..).all(is_empty)
    }

    /// Whether urgent messages are piling up.
    pub(crate) fn is_congested(&self) -> bool {
        !self.streams[URGENT].unsent.is_empty()
    }

    /// Whether the other end has broken the protocol, so that nothing more can be delivered.
    pub(crate) fn is_broken(&self) -> bool {
        self.renet.is_disconnected()
    }

    /// How long something has been waiting for an acknowledgement with none coming.
    pub(crate) fn blocked_for(&self) -> Duration {
        self.streams[URGENT].blocked_for.max(self.streams[BULK].blocked_for)
    }

    /// The packets to send, `elapsed` after the last were.
    pub(super) fn poll_transmit(&mut self, elapsed: Duration) -> Vec<Vec<u8>> {
        self.renet.update(elapsed);
        for (stream, channel) in self.streams.iter_mut().zip(0_u8..) {
            let in_flight = |renet: &RenetClient| WINDOW_BYTES - renet.channel_available_memory(channel);
            let is_blocked = stream.in_flight > 0 && in_flight(&self.renet) == stream.in_flight;
            stream.blocked_for = if is_blocked { stream.blocked_for + elapsed } else { Duration::ZERO };
            while let Some(fragment) =
                stream.unsent.pop_front_if(|fragment| self.renet.can_send_message(channel, fragment.len()))
            {
                self.renet.send_message(channel, fragment);
            }
            stream.in_flight = in_flight(&self.renet);
        }
        self.renet.get_packets_to_send()
    }

    /// Takes a packet, and gives the messages that it completes. `None` if it is against the protocol.
    pub(super) fn receive(&mut self, packet: &[u8]) -> Option<Vec<Message>> {
        packet.first().filter(|kind| PACKET_KINDS.contains(kind))?;
        self.renet.process_packet(packet);
        let messages = self.reassemble().filter(|_| !self.is_broken());
        if messages.is_none() {
            self.renet.disconnect();
        }
        messages
    }

    fn reassemble(&mut self) -> Option<Vec<Message>> {
        let mut messages = Vec::new();
        for (channel, (stream, config)) in self.streams.iter_mut().zip(STREAMS).enumerate() {
            let limit = config.max_message_bytes;
            while let Some(fragment) = self.renet.receive_message(channel as u8) {
                let (&ends, bytes) = fragment.split_first().filter(|_| stream.partial.len() < limit)?;
                stream.partial.extend_from_slice(bytes);
                if ends != 0 {
                    let mut bytes = std::mem::take(&mut stream.partial);
                    if channel == BULK {
                        bytes = inflate::decompress_to_vec_with_limit(&bytes, limit).ok()?;
                    }
                    messages.push(decode_large(&bytes)?);
                }
            }
        }
        Some(messages)
    }
}
