// Carries a session's datagrams over WebRTC. Making the connections, and the signalling for that, is the game's.

/** @typedef {import("./tickwire.js").Session} Session */
/** @typedef {import("./tickwire.js").Frame} Frame */

/** With more than this waiting, a datagram would be too late to be of use. */
const MOST_BUFFERED_BYTES = 256 * 1024;

/** The data channels to a session's peers. One peer of the match is enough, as peers forward for each other. */
export class DataChannels {
  #session;
  /** @type {Map<string, RTCDataChannel>} */
  #channels = new Map();

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /**
   * Opens an unordered channel with no retries on a connection. Both ends call this, before the offer is made.
   * @param {string} address What that peer is called. Use the same for it on every peer.
   * @param {RTCPeerConnection} connection
   * @param {number} [id] The channel's number, which no other on the connection may have.
   * @returns {RTCDataChannel}
   */
  add(address, connection, id = 0) {
    const channel = connection.createDataChannel("tickwire", { negotiated: true, id, ordered: false, maxRetransmits: 0 });
    channel.binaryType = "arraybuffer";
    channel.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) this.#session.receive(address, new Uint8Array(data));
    };
    this.#channels.get(address)?.close();
    this.#channels.set(address, channel);
    return channel;
  }

  /**
   * Sends a frame's datagrams. One whose channel is not open counts as lost.
   * @param {Frame} frame
   */
  send(frame) {
    for (const { to, bytes } of frame.datagrams) {
      const channel = this.#channels.get(to);
      if (channel?.readyState === "open" && channel.bufferedAmount < MOST_BUFFERED_BYTES) channel.send(bytes.slice());
    }
  }

  /** Closes every channel. Call it before disposing of the session. */
  close() {
    for (const channel of this.#channels.values()) {
      channel.onmessage = null;
      channel.close();
    }
    this.#channels.clear();
  }
}
