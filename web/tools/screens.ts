/** Takes a screenshot of each state of the page, on a desktop and on a phone, into `target/screens`. */

import path from "node:path";
import { chromium, type Page } from "@playwright/test";
import { tangle } from "./boards.ts";
import { drop, fixture, launchOptions, press, route, routing, visit } from "./drive.ts";
import { TARGET } from "./places.ts";
import { serve } from "./server.ts";

const DEVICES = {
  desktop: { viewport: { width: 1360, height: 800 } },
  phone: { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true },
};

/** Each goes on from the one before. */
const STATES: Record<string, (page: Page) => Promise<unknown>> = {
  start: async () => {},
  notice: (page) => drop(page, { "amp.kicad_sch": "(kicad_sch)" }),
  unreadable: (page) => drop(page, { "amp.kicad_pcb": "(kicad_pcb (version 20240108) (layers" }),
  project: (page) => drop(page, { "timer.kicad_pcb": fixture("timer")["timer.kicad_pcb"] ?? "" }),
  routing: async (page) => {
    await drop(page, tangle());
    await page.locator(".live .track path").nth(40).waitFor({ state: "attached" });
  },
  stopped: (page) => routing(page, () => press(page, "Stop")),
  open: async (page) => {
    await route(page, fixture("unfinishable/thermometer"));
    await page.locator(".remark").first().click();
  },
  finished: (page) => route(page, fixture("power/buck")),
  drop: async (page) => {
    await page.getByLabel("Voltage drop").selectOption("+5V");
    await page.locator("summary", { hasText: "Nets" }).click();
  },
  circuit: async (page) => {
    await press(page, "Pick no net");
    await press(page, "Circuit");
    await page.getByLabel("Current of +5V").fill("5");
    await page.keyboard.press("Enter");
  },
  settings: (page) => press(page, "Settings"),
  wave: async (page) => {
    await route(page, fixture("microcontroller"));
    await press(page, "Wave");
    await press(page, "Pause");
    await page.getByLabel("Time", { exact: true }).fill("0.6");
  },
  batch: async (page) => {
    await drop(page, {
      ...fixture("timer"),
      ...fixture("pogo"),
      ...fixture("unfinishable/thermometer"),
      "bad.kicad_pcb": "",
    });
    await page.getByRole("button", { name: "Download all" }).waitFor();
  },
};

const [server, browser] = [await serve(), await chromium.launch(launchOptions())];
for (const [device, options] of Object.entries(DEVICES)) {
  const page = await browser.newPage(options);
  await visit(page, server.address);
  for (const [state, reach] of Object.entries(STATES)) {
    await reach(page);
    await page.waitForTimeout(600);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: path.join(TARGET, "screens", `${device}-${colorScheme}-${state}.png`) });
    }
  }
  await page.close();
}
await browser.close();
server.close();
