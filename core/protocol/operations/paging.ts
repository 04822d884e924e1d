// Lists that are read a page at a time. The gateway uses `firstPage`, and clients use `allPages`.
import { MIB } from "../../base/sizes.ts";

export const MAX_PAGE_ITEMS = 1000;

const utf8 = new TextEncoder();

/** Takes the first items that fit in a JSON list of 1 MiB, up to `limit`. It always takes the first item. */
export function firstPage<Item>(items: Iterable<Item>, limit: number): Item[] {
  const page: Item[] = [];
  let bytes = "[".length;
  for (const item of items) {
    bytes += utf8.encode(JSON.stringify(item)).length + ",".length;
    if (bytes > MIB && page.length > 0) break;
    if (page.push(item) === limit) break;
  }
  return page;
}

/** Reads a whole list. A page of large items is short, so only an empty page marks the end. */
export async function allPages<Item extends { id: string }>(
  read: (paging: { after?: string; limit: number }) => Promise<Item[]>,
): Promise<Item[]> {
  const items: Item[] = [];
  for (;;) {
    const page = await read({ after: items.at(-1)?.id, limit: MAX_PAGE_ITEMS });
    if (page.length === 0) return items;
    items.push(...page);
  }
}
