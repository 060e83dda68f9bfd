import { expect } from "@playwright/test";
import { drop, fixture, press, route, routing, save, saveZip } from "../tools/drive.ts";
import { expectSameBytes, routedNatively, test } from "./harness.ts";

/** The widest track of a net, in a board that numbers its nets. */
function widest(board: Buffer | undefined, net: string): number {
  const number = new RegExp(`\\(net (\\d+) "${net}"\\)`).exec(`${board}`)?.[1];
  const tracks = `${board}`.matchAll(/\(segment.*?\(width ([\d.]+)\).*?\(net (\d+)\)/gs);
  return Math.max(...[...tracks].filter((track) => track[2] === number).map((track) => Number(track[1])));
}

test("a greater current gives a wider track", async ({ page }) => {
  const files = fixture("timer");
  await route(page, files);
  const before = widest((await saveZip(page))["timer.routed.kicad_pcb"], "/OUT");
  await press(page, "Circuit");
  await page.getByLabel("Show plain signals too").check();
  await page.getByLabel("Current of /OUT").fill("3");
  await routing(page, () => press(page, "Route again"));
  const saved = await saveZip(page);
  expect(before).toBeGreaterThan(0);
  expect(widest(saved["timer.routed.kicad_pcb"], "/OUT")).toBeGreaterThan(2 * before);
  expectSameBytes(saved["timer.routed.kicad_pcb"], routedNatively(files, "timer", "--current=/OUT=3A"));
  expect(`${saved["copperwave.toml"]}`).toContain('current = "3A"');
});

test("a wrong value is explained and put back", async ({ page }) => {
  await route(page, fixture("timer"));
  await press(page, "Circuit");
  await page.getByLabel("Current of GND").fill("3 kg");
  await page.keyboard.press("Enter");
  await expect(page.locator(".net .failed:not(:empty)")).toContainText("'kg' is no unit for a current");
  await expect(page.getByLabel("Current of GND")).toHaveValue("");
});

test("settings load, change and save as copperwave.toml", async ({ page }) => {
  const files = fixture("timer");
  await route(page, { ...files, "copperwave.toml": "# mine\nseed = 7\n" });
  await press(page, "Settings");
  await expect(page.getByLabel("Seed")).toHaveValue("7");
  await page.getByLabel("Ground pour").selectOption("GND");
  await page.getByRole("group", { name: "Layers" }).getByLabel("F.Cu").uncheck();
  await page.getByLabel("Home etching").check();
  await routing(page, () => press(page, "Route again"));
  const { name, bytes } = await save(page, "Save");
  expect(`${bytes}`).toBe('# mine\nseed = 7\npour = "GND"\nlayers = ["B.Cu"]\nhome-etch = true\n');
  const board = (await saveZip(page))["timer.routed.kicad_pcb"];
  expectSameBytes(board, routedNatively({ ...files, [name]: bytes }, "timer"));

  await drop(page, { "copperwave.toml": "sead = 1" });
  await expect(page.locator(".notice")).toContainText("did you mean `seed`?");
  await drop(page, { "copperwave.toml": "seed = 9" });
  await expect(page.getByLabel("Seed")).toHaveValue("9");
  await expect(page.getByLabel("Home etching")).not.toBeChecked();
  await expect(page.getByText("The settings have changed")).toBeVisible();
});
