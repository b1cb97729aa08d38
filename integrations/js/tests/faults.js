// Each misuse throws. The argument is the module of a game's own library, whose rule panics on tick 10.
import assert from "node:assert/strict";
import { Level, Session, TickwireError } from "tickwire";

const fails = (kind, call) => assert.throws(call, (error) => error instanceof TickwireError && error.kind === kind);
const file = (path, text) => ({ path, bytes: new TextEncoder().encode(text) });
const barrow = Level.embedded("barrow");
const session = Session.alone(barrow);
const urn = session.find("urn");

assert.equal(session.menuOf(0), null);
for (const index of [3, -1, 0.5, 2 ** 32]) fails("badArgument", () => session.choose(0, index));
for (const verb of ["\ud800", "use\0d", "dance"]) fails("badArgument", () => session.interact(0, verb, urn));
fails("badArgument", () => session.advance(NaN));
for (const call of [
  () => session.interact(0, null, urn),
  () => session.advance(),
  () => session.perform(0, "fly"),
  () => session.setControls(0, { movex: 1 }),
  () => Session.alone(null),
  () => Session.alone(session),
  () => Level.load([{ path: "a.toml", bytes: "name = 'a'" }]),
  () => new Session(),
]) {
  assert.throws(call, TypeError);
}

// It is larger than the room that is kept for arguments, and makes the module's memory grow.
const large = file("tür.toml", `name = 'Tür 🚪'\n${"# padding\n".repeat(1e6)}`);
const next = Level.load([large]);
assert.equal(next.name, "Tür 🚪");
assert.equal(Level.check([file("a.toml", "include = 'gone.toml'")])[0].line, 1);
assert.deepEqual(Level.dependencies(file("a.toml", "include = ['b.toml', 'c.toml']")), ["b.toml", "c.toml"]);
session.changeLevel(next, 0);
for (let number = 0; number < 5; number++) session.advance(0.1);
fails("staleId", () => session.interact(0, "use", urn));
session.dispose();
session[Symbol.dispose]();
fails("disposed", () => session.advance(0.1));

const game = await import(process.argv[2]);
const faulty = () => game.Session.alone(game.Level.embedded("barrow"));
const first = faulty();
first.advance(0.1);
assert.throws(() => first.advance(0.1), { kind: "panic", message: /the game's own fault/ });
assert.throws(() => first.advance(0.1), { kind: "panic" });
first.dispose();
assert.equal(faulty().advance(0.1).stage, "playing");
