import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tools/drive.ts";

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/web-tests",
  forbidOnly: true,
  workers: 1,
  reporter: "list",
  // These only end a test that hangs. No test depends on speed.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: { launchOptions: launchOptions(), viewport: { width: 1280, height: 760 }, actionTimeout: 60_000 },
});
