/** Puts a request that died into plain words. */

const TOO_LARGE =
  "This board needs more memory than the browser gives a page. The copperwave command line has no such limit.";

export function explain(trap: string, panic: string | undefined): string {
  // An allocation that fails ends the module without a word, and one of 2 GB or more with this one.
  const isOutOfMemory = panic ? panic.includes("capacity overflow") : /unreachable|out of memory|allocate/i.test(trap);
  return isOutOfMemory
    ? TOO_LARGE
    : `copperwave crashed on this board, which is a bug. Your files are untouched. (${panic ?? trap})`;
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
