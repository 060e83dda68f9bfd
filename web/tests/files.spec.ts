import { expect } from "@playwright/test";
import { zipSync } from "fflate";
import { drop, type Files, fixture, press, reportsIn, route, routing, saveZip } from "../tools/drive.ts";
import { expectSameBytes, folderWith, routedNatively, test } from "./harness.ts";

const within = (folder: string, files: Files) =>
  Object.fromEntries(Object.entries(files).map(([name, bytes]) => [folder + name, Buffer.from(bytes)]));

test("a zip's board is routed under its project, and its backups are not", async ({ page }) => {
  const files = fixture("usb-c");
  const zip = zipSync({ ...within("usb/", files), ...within("usb/usb-c-backups/", files) });
  await route(page, { "project.zip": zip });
  expectSameBytes((await saveZip(page))["usb-c.routed.kicad_pcb"], routedNatively(files, "usb-c"));
});

test("a folder of boards makes a batch, which a bad one does not end", async ({ page }) => {
  const boards = { ...within("a/", fixture("timer")), ...within("b/", fixture("timer")), "bad.kicad_pcb": "" };
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Choose a folder")]);
  await chooser.setFiles(folderWith({ ...boards, "b/copperwave.toml": 'pour = "GND"' }));
  await expect(page.locator(".overview h2")).toHaveText("2 of 3 boards finished");
  await expect(page.locator("tr", { hasText: "bad.kicad_pcb" })).toContainText("an empty file");
  const saved = await saveZip(page, "Download all");
  expectSameBytes(saved["timer/timer.routed.kicad_pcb"], routedNatively(fixture("timer"), "timer"));
  expectSameBytes(saved["timer-2/timer.routed.kicad_pcb"], routedNatively(fixture("timer"), "timer", "--pour=GND"));
  expect(reportsIn(saved["report.html"]).map(({ verdict }) => verdict)).toEqual(["finished", "finished", "failed"]);
  await page.getByRole("link", { name: "b/timer.kicad_pcb" }).click();
  await expect(page.locator(".status h2")).toHaveText("Finished");
  await page.goBack();
  await expect(page.locator(".overview")).toBeVisible();
});

test("a recent board asks for its project before it takes KiCad's defaults", async ({ page }) => {
  const { "timer.kicad_pro": project = "", ...alone } = fixture("timer");
  const routed = async () => (await saveZip(page))["timer.routed.kicad_pcb"];
  await drop(page, alone);
  await expect(page.locator(".status h2")).toHaveText("Where is its project?");
  await routing(page, () => press(page, "Use KiCad's defaults"));
  expectSameBytes(await routed(), routedNatively(alone, "timer"));

  await drop(page, alone);
  await expect(page.locator(".status h2")).toHaveText("Where is its project?");
  await route(page, { "timer.kicad_pro": project });
  expectSameBytes(await routed(), routedNatively(fixture("timer"), "timer"));
});
