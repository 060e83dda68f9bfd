/** Films the replay of a fixture's run for the README, as an animated PNG. */

import fs from "node:fs";
import path from "node:path";
import { chromium } from "@playwright/test";
import UPNG from "upng-js";
import { fixture, launchOptions, press, route, visit } from "./drive.ts";
import { ROOT } from "./places.ts";
import { serve } from "./server.ts";

const [WIDTH, HEIGHT] = [880, 470];
const [FRAME_MS, FIRST_MS, LAST_MS] = [125, 900, 3000];

const [server, browser] = [await serve(), await chromium.launch(launchOptions())];
const page = await browser.newPage({ viewport: { width: WIDTH + 430, height: 760 }, colorScheme: "dark" });
await page.clock.install();
await visit(page, server.address);
await route(page, fixture("microcontroller"));
const stage = page.locator(".stage");
await page.setViewportSize({
  width: WIDTH + 430,
  height: 760 + HEIGHT - Math.floor((await stage.boundingBox())?.height ?? 0),
});

const frames: [pixels: ArrayBuffer, milliseconds: number][] = [];
async function shoot(milliseconds: number): Promise<void> {
  await page.clock.runFor(FRAME_MS);
  await page.waitForTimeout(milliseconds === FRAME_MS ? 0 : 1000);
  const png = await page.screenshot({
    clip: { x: 0, y: Math.ceil((await stage.boundingBox())?.y ?? 0), width: WIDTH, height: HEIGHT },
  });
  frames.push([UPNG.toRGBA8(UPNG.decode(new Uint8Array(png).buffer))[0] ?? new ArrayBuffer(0), milliseconds]);
}
await press(page, "Before");
await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 5000);
await shoot(FIRST_MS);
await page.getByRole("button", { name: "Replay" }).dispatchEvent("click");
do await shoot(FRAME_MS);
while (await page.getByRole("button", { name: "Replaying" }).isVisible());
await shoot(LAST_MS);

const film = UPNG.encode(
  frames.map(([pixels]) => pixels),
  WIDTH,
  HEIGHT,
  128,
  frames.map(([, delay]) => delay),
);
fs.writeFileSync(path.join(ROOT, "docs/images/film.png"), Buffer.from(film));
await browser.close();
server.close();
