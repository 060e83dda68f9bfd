/** Counting and ordering for people. */

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** R2 comes before R10. */
export const byName = new Intl.Collator("en", { numeric: true }).compare;

export function listed(names: readonly string[], most = 4): string {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
