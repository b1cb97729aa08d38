// Signalling between tabs of one browser. A real game passes the same two messages through its lobby's server.

/** @typedef {{ from: string, to: string, description: RTCSessionDescriptionInit }} Signal */

const HOST = "0";

/**
 * Waits until a connection's description has all its addresses, and gives it.
 * @param {RTCPeerConnection} connection
 * @returns {Promise<RTCSessionDescriptionInit>}
 */
async function describe(connection) {
  const gathered = new Promise((resolve) => {
    connection.onicecandidate = ({ candidate }) => candidate === null && resolve(undefined);
  });
  await connection.setLocalDescription();
  await gathered;
  return /** @type {RTCSessionDescription} */ (connection.localDescription).toJSON();
}

/**
 * Connects each guest's tab to the host's.
 * @param {string} match
 * @param {string} name
 * @param {import("./webrtc.js").DataChannels} channels
 */
export async function connectTabs(match, name, channels) {
  const tabs = new BroadcastChannel(`tickwire ${match}`);
  /** @param {string} peer */
  const connect = (peer) => {
    // With no ICE servers it contacts nobody but the other tab.
    const connection = new RTCPeerConnection({ iceServers: [] });
    channels.add(peer, connection);
    return connection;
  };
  const toHost = name === HOST ? null : connect(HOST);
  tabs.onmessage = async (/** @type {MessageEvent<Signal>} */ { data: { from, to, description } }) => {
    if (to !== name) return;
    const connection = toHost ?? connect(from);
    await connection.setRemoteDescription(description);
    if (description.type === "offer") tabs.postMessage({ from: name, to: from, description: await describe(connection) });
  };
  if (toHost) tabs.postMessage({ from: name, to: HOST, description: await describe(toHost) });
}
