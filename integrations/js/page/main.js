// The embedded dungeon in a page. The first tab hosts, and any tab that is opened from its link joins over WebRTC.

import { Keyboard } from "./keyboard.js";
import { RoomMap } from "./map.js";
import { Panels, element } from "./panels.js";
import { connectTabs } from "./tabs.js";
import { Level, Session } from "./tickwire.js";
import { DataChannels } from "./webrtc.js";

const invitation = new URLSearchParams(location.search).get("join");
const key = invitation ?? crypto.randomUUID();
const player = invitation === null ? 0n : crypto.getRandomValues(new BigUint64Array(1))[0];
const options = { players: [player], key };
const session =
  invitation === null ? Session.host(Level.embedded("barrow"), { ...options, seed: Date.now() }) : Session.join("0", options);

const channels = new DataChannels(session);
connectTabs(key, String(player), channels);
element("invite").setAttribute("href", `?join=${key}`);

const map = new RoomMap(/** @type {HTMLCanvasElement} */ (element("map")), session);
const panels = new Panels(session, player);
const keyboard = new Keyboard(session, player, () => map.nearestEnemy());
let last = performance.now();

function advance() {
  const now = performance.now();
  const seconds = (now - last) / 1000;
  last = now;
  try {
    const frame = session.advance(seconds);
    channels.send(frame);
    map.apply(frame, player);
    panels.apply(frame);
    keyboard.isPlaying = frame.players.some((it) => it.id === player);
  } catch (error) {
    element("status").textContent = String(error);
  }
}

function draw() {
  advance();
  map.draw();
  requestAnimationFrame(draw);
}

draw();

// A hidden tab gets no frames and few timers, but its peers need its inputs. A worker's timer is not slowed.
const pulse = new Worker(URL.createObjectURL(new Blob(["setInterval(() => postMessage(0), 16)"], { type: "text/javascript" })));
pulse.onmessage = () => performance.now() - last > 30 && advance();

addEventListener("pagehide", () => {
  session.leave();
  advance();
});
