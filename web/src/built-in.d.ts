/** What `tools/build.ts` puts into the page, so that it needs no request later. */

declare module "*.css";
declare module "copperwave.wasm.br" {
  const address: string;
  export default address;
}

declare const WORKER_SOURCE: string;
declare const EXAMPLES: { name: string; description: string; files: Record<string, string> }[];
