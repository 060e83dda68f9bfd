import fs from "node:fs";
import path from "node:path";
import { expect, type Page } from "@playwright/test";
import { zipSync } from "fflate";
import { giant } from "../tools/boards.ts";
import { drop, fixture, launchOptions, press, route, routing, saveZip } from "../tools/drive.ts";
import { folderWith, test } from "./harness.ts";

const MARKUP = "</script><img src=x onerror=alert(1)>";

// A board that fills a browser's 4 GB is slow to do so. This browser gives 256 MB, in pages of 64 kB.
test.use({ launchOptions: { ...launchOptions(), args: ["--js-flags=--wasm-max-mem-pages=4096"] } });

async function expectToGoOnWorking(page: Page): Promise<void> {
  await route(page, fixture("timer"));
  await expect(page.locator(".status h2")).toHaveText("Finished");
  await expect(page.locator(".notice")).toBeHidden();
}

test("files that cannot be read each get a plain message", async ({ page }) => {
  await drop(page, { "amp.kicad_sch": "(kicad_sch (version 20231120))" });
  await expect(page.locator(".notice")).toContainText("this is a KiCad schematic, not a KiCad board");
  await drop(page, { "amp.zip": "no zip at all" });
  await expect(page.locator(".notice")).toContainText("amp.zip cannot be read");
  await drop(page, { "half.kicad_pcb": `${fixture("timer")["timer.kicad_pcb"]}`.slice(0, 5000) });
  await expect(page.locator(".status")).toContainText(/cannot be opened.*half\.kicad_pcb:\d+: /);
  await expectToGoOnWorking(page);
});

test("a file or a board that is too large for the browser gets a plain message", async ({ page }) => {
  const huge = path.join(folderWith({ "huge.kicad_pcb": "" }), "huge.kicad_pcb");
  fs.truncateSync(huge, 300 << 20);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Choose files")]);
  await chooser.setFiles(huge);
  await expect(page.locator(".notice")).toContainText("too large for the browser");
  fs.rmSync(huge);
  await drop(page, giant());
  await expect(page.locator(".status")).toContainText("needs more memory than the browser gives");
  await expectToGoOnWorking(page);
});

test("a crash gets a plain message and loses no result", async ({ page }) => {
  await route(page, fixture("timer"));
  // One that is ending may still be listed.
  const inWorkers = (script: string) => Promise.allSettled(page.workers().map((worker) => worker.evaluate(script)));
  await inWorkers("performance.now = () => { throw new Error('bang'); }");
  await press(page, "Route again");
  await expect(page.locator(".status")).toContainText(/copperwave crashed.*bang.*earlier result is kept/);
  // The worker that crashed is gone, but the other still has that clock.
  await inWorkers("delete performance.now");
  expect(Object.keys(await saveZip(page))).toContain("timer.routed.kicad_pcb");
  await routing(page, () => press(page, "Route again"));
  await expect(page.locator(".status h2")).toHaveText("Finished");
});

test("names stay text, in the page and in what it saves", async ({ page }) => {
  const { "thermometer.kicad_pcb": board, "thermometer.kicad_pro": project = "" } = fixture("unfinishable/thermometer");
  const hostile = `${board}`
    .replaceAll("/SENSE", MARKUP)
    .replace('"J1"', `"${MARKUP}"`)
    .replaceAll('"GND"', '"__proto__"');
  const name = "../../<img src=x onerror=alert(2)>";
  const zip = zipSync({ [`${name}.kicad_pcb`]: Buffer.from(hostile), [`${name}.kicad_pro`]: Buffer.from(project) });
  await route(page, { "hostile.zip": zip });
  await expect(page.locator(".bar h1")).toContainText(name);
  await page.locator(".remark", { hasText: MARKUP }).first().click();
  await expect(page.locator(".pick-bar")).toContainText(MARKUP);
  await press(page, "Circuit");
  await page.getByLabel("Show plain signals too").check();
  await page.getByLabel(`Current of ${MARKUP}`).fill("1");
  await page.getByLabel("Current of __proto__").fill("2");
  await press(page, "Settings");
  await expect(page.locator(".settings pre")).toContainText(`[net."${MARKUP}"]`);
  await expect(page.locator(".settings pre")).toContainText("[net.__proto__]");
  await press(page, "Wave");
  await expect(page.locator(".waves figure")).toHaveCount(2);
  await expect(page.locator("img")).toHaveCount(0);
  const saved = await saveZip(page);
  expect(Object.keys(saved).filter((member) => /[/<>]/.test(member))).toEqual([]);
  expect(`${saved["report.html"]}`).not.toContain(MARKUP);
});
