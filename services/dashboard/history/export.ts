import { pause, request } from "../api.ts";
import { announce } from "../notice.tsx";
import type { Filter } from "./search.ts";

/** How long an export counts as under way after its download has begun, so that a double tap makes one file. */
const SETTLE_MS = 1000;

/** Downloads every row that matches, and not only those that are listed. The browser streams the file to disk. */
export async function exportHistory(filter: Filter): Promise<object> {
  const { url } = await request<{ url: string }>("export", filter);
  // The link is made relative, because a proxy may serve the dashboard under a path.
  Object.assign(document.createElement("a"), { href: `.${url}`, download: "" }).click();
  announce("The download has begun. It has every row that matches.");
  await pause(SETTLE_MS);
  return {};
}
