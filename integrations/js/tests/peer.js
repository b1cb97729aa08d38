// Joins the match at an address, by a socket that loses a tenth each way, and prints its last hash.
import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { setTimeout } from "node:timers/promises";
import { Session } from "tickwire";

const session = Session.join(process.argv[2], { players: [2] });
const socket = createSocket("udp4").bind(0, "127.0.0.1");
let count = 0;
const isLost = () => count++ % 10 === 3;
socket.on("message", (bytes, { address, port }) => isLost() || session.receive(`${address}:${port}`, bytes));

let frame;
let arrivedAt;
for (let last = performance.now(); frame?.stage !== "finished"; await setTimeout(8)) {
  const seconds = (performance.now() - last) / 1000;
  last += 1000 * seconds;
  frame = session.advance(seconds);
  for (const { to, bytes } of frame.datagrams.filter(() => !isLost())) socket.send(bytes, Number(to.split(":")[1]), "127.0.0.1");
  arrivedAt ??= frame.notices.find((notice) => notice.kind === "newWorld")?.tick;
  session.setControls(2, { moveX: frame.tick % 50 < 25 ? -1 : 1 });
}
assert(arrivedAt > 60 && session.readStats().rollbacks > 0n);
console.log(session.hash);
socket.close();
