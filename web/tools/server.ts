/** Serves the built site on this computer, as plainly as any static host: with no special headers. */

import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { SITE } from "./places.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".bin": "application/octet-stream",
};

/** Port 0 takes any that is free. */
export async function serve(port = 0) {
  const requests: string[] = [];
  const server = http.createServer(({ url = "/" }, response) => {
    requests.push(url);
    const name = url.replace(/^\/|\?.*/g, "") || "index.html";
    if (!fs.readdirSync(SITE).includes(name)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[path.extname(name)] ?? "text/plain" });
    return response.end(fs.readFileSync(path.join(SITE, name)));
  });
  await new Promise<void>((listening) => server.listen(port, "127.0.0.1", listening));
  const close = () => server.close().closeAllConnections();
  return { address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, requests, close };
}
