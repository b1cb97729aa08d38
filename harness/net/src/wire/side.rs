//! The reliable side channel of one link, on `renet`.
//!
//! Messages are cut into small pieces here, and handed over only as fast as they are acknowledged. So a snapshot of
//! any size has a bounded window, and renet's own slicing, which trusts the sender's counts, is never used.

use std::collections::VecDeque;
use std::time::Duration;

use miniz_oxide::{deflate, inflate};
use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};
use tickwire_sim::internal::compact;

use super::{Message, encode};

const PIECE_BYTES: usize = 1000;
/// The most bytes sent in one pulse, which makes about a megabyte a second.
const BURST_BYTES: u64 = 16_000;
/// The most that is sent and not yet acknowledged, on each channel.
const WINDOW_BYTES: usize = 128 << 10;
/// The most that can wait behind a lost piece.
const BACKLOG_BYTES: usize = 16 << 20;
/// The kinds of renet packet that carry whole pieces, and acknowledgements.
const PACKET_KINDS: [u8; 2] = [0, 4];

/// For the urgent channel and the bulky one: how soon a piece is sent again, and the largest message.
const CHANNELS: [(Duration, usize); 2] =
    [(Duration::from_millis(120), 1 << 20), (Duration::from_millis(300), 512 << 20)];
const BULKY: usize = 1;

#[derive(Default)]
struct Stream {
    /// Each begins with a byte that says whether it ends its message.
    unsent: VecDeque<Vec<u8>>,
    partial: Vec<u8>,
}

pub(crate) struct Side {
    renet: RenetClient,
    streams: [Stream; 2],
}

impl Side {
    pub(super) fn new() -> Self {
        let channels = |max_memory_usage_bytes: usize| {
            let channel = |(&(resend_time, _), channel_id)| ChannelConfig {
                channel_id,
                max_memory_usage_bytes,
                send_type: SendType::ReliableOrdered { resend_time },
            };
            CHANNELS.iter().zip(0..).map(channel).collect()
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
        let (channel, bytes) = (usize::from(message.is_bulky()), encode(message));
        let bytes = if channel == BULKY { deflate::compress_to_vec(&bytes, 1) } else { bytes };
        let count = bytes.len().div_ceil(PIECE_BYTES);
        let pieces = bytes.chunks(PIECE_BYTES).zip(1..).map(|(piece, at)| [&[u8::from(at == count)], piece].concat());
        self.streams[channel].unsent.extend(pieces);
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
        !self.streams[0].unsent.is_empty()
    }

    /// Whether the other end has broken the protocol, so that nothing more can be delivered.
    pub(crate) fn is_broken(&self) -> bool {
        self.renet.is_disconnected()
    }

    /// The packets to send, `elapsed` after the last were.
    pub(super) fn packets(&mut self, elapsed: Duration) -> Vec<Vec<u8>> {
        self.renet.update(elapsed);
        for (stream, channel) in self.streams.iter_mut().zip(0_u8..) {
            while let Some(piece) =
                stream.unsent.pop_front_if(|piece| self.renet.can_send_message(channel, piece.len()))
            {
                self.renet.send_message(channel, piece);
            }
        }
        self.renet.get_packets_to_send()
    }

    /// Takes a packet, and gives the messages that it completes. `None` if it is against the protocol.
    pub(super) fn receive(&mut self, packet: &[u8]) -> Option<Vec<Message>> {
        packet.first().filter(|kind| PACKET_KINDS.contains(kind))?;
        self.renet.process_packet(packet);
        let messages = self.complete().filter(|_| !self.is_broken());
        if messages.is_none() {
            self.renet.disconnect();
        }
        messages
    }

    fn complete(&mut self) -> Option<Vec<Message>> {
        let mut messages = Vec::new();
        for (channel, (stream, (_, limit))) in self.streams.iter_mut().zip(CHANNELS).enumerate() {
            while let Some(piece) = self.renet.receive_message(channel as u8) {
                let (&ends, bytes) = piece.split_first().filter(|_| stream.partial.len() < limit)?;
                stream.partial.extend_from_slice(bytes);
                if ends != 0 {
                    let mut bytes = std::mem::take(&mut stream.partial);
                    if channel == BULKY {
                        bytes = inflate::decompress_to_vec_with_limit(&bytes, limit).ok()?;
                    }
                    messages.push(compact::decode(&bytes).ok()?);
                }
            }
        }
        Some(messages)
    }
}
