// The tour that integrations/api/examples/tour.rs plays. It reads the barrow from the folder that it is run in.
import { readFileSync } from "node:fs";
import { Level, Session } from "tickwire";

const PLAYER = 1n << 60n;
const level = Level.load(["barrow.toml", "barrow.lua"].map((path) => ({ path, bytes: readFileSync(path) })));
const session = Session.alone(level, { players: [PLAYER], seed: 7 });
const total = (list, part) => list.reduce((sum, it) => sum + part(it), 0);
let sum = 0;
let ware;
for (let number = 0; number < 900; number++) {
  session.setControls(PLAYER, {
    moveX: number < 50 ? 0.75 : (number >= 100 && number < 130) || number >= 300 ? 1 : 0,
    moveY: number < 50 ? 0.5 : number >= 250 && number < 283 ? -1 : 0,
    interact: number % 50 === 49 && number > 400,
  });
  if (number === 60) session.interact(PLAYER, "use", session.find("pedlar"));
  if (number === 70) ware = session.menuOf(PLAYER).entries[0].prompt.label;
  if (number === 71 || number === 72) session.choose(PLAYER, 0);
  if (number === 80) session.perform(PLAYER, "close");
  if (number === 140) session.craft(PLAYER, "sword", 1);
  if (number === 240) session.performText(PLAYER, "equip sword");
  const frame = session.advance(1 / 60);
  sum += total(frame.appeared, (it) => it.kind.length + it.name.length + it.size.z);
  sum += total(frame.looks, (it) => it.health + it.isEnabled);
  sum += total(frame.poses, (it) => it.room + it.position.y + it.facingDegrees);
  sum += total(frame.events, (it) => it.tick + total(it.fields, (field) => field.number));
  sum += total(frame.players, (it) => it.prompt.length + (it.hasMenu && it.id === PLAYER));
}
console.log(`${session.hash} ${Math.trunc(sum)} ${ware}, ${session.equipment(PLAYER)[0].name}, ${session.objectives()[0].text}`);
