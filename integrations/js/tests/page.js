// Plays the page at a URL in two tabs of headless Chromium, with real key presses. A second argument names a screenshot.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const { chromium } = createRequire(new URL("../../../.ci/js/", import.meta.url))("playwright-core");
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  // The tabs meet on this machine, with no name to look up.
  args: ["--disable-features=WebRtcHideLocalIpsWithMdns", "--disable-quic"],
});
try {
  const context = await browser.newContext({ viewport: { width: 1100, height: 620 } });
  const errors = [];
  context.on("weberror", (error) => errors.push(error.error()));
  const host = await context.newPage();
  await host.goto(process.argv[2]);
  const says = (page, id, pattern) => page.locator(`#${id}`).filter({ hasText: pattern }).waitFor();
  const walk = async (page, keys, id, pattern) => {
    for (const key of keys) await page.keyboard.down(key);
    await says(page, id, pattern);
    for (const key of keys) await page.keyboard.up(key);
  };

  await says(host, "status", /playing, 1 in the party/);
  await walk(host, ["w"], "prompt", /Talk/i);
  await host.keyboard.press("e");
  await says(host, "log", /The king walks/);

  const [guest] = await Promise.all([context.waitForEvent("page"), host.click("#invite")]);
  await says(guest, "status", /playing, 2 in the party/);
  await says(host, "log", /Someone joins/);
  await guest.keyboard.down("w");
  await guest.waitForTimeout(1500);
  await guest.keyboard.up("w");
  await guest.keyboard.down("d");
  await says(guest, "prompt", /Trade/);
  await guest.keyboard.up("d");
  await guest.keyboard.press("e");
  await says(guest, "choices", /iron for 3 coin/);
  await guest.keyboard.press("1");
  await says(guest, "bag", /1 iron/);
  if (process.argv[3]) await guest.screenshot({ path: process.argv[3] });

  await guest.keyboard.press("p");
  const endings = [];
  for (const page of [host, guest]) {
    await says(page, "status", /paused, 2 in the party, tick (\d+), in sync to \1, hash/);
    endings.push(await page.textContent("#status"));
  }
  assert.equal(endings[0], endings[1]);
  assert.deepEqual(errors, []);
  console.log(`Two tabs agree: ${endings[0]}`);
} finally {
  await browser.close();
}
