import { isCredential } from "../effects/engine/path-classes.ts";

const LARGE_FOLDER_ENTRIES = 500;
const DATA_FILE = /\.(png|jpe?g|gif|webp|svg|tiff?|wav|mp[34]|flac|csv|jsonl?|txt|xml|html|pdf|log|np[yz]|parquet)$/i;

/**
 * Leaves the ordinary data files out of a large folder's listing, so that a data set does not overflow a request.
 * The analysis lists a folder only to find secrets, scripts and subfolders, and those all stay.
 */
export function abridgeListing(folder: string, entries: string[]): string[] {
  if (entries.length <= LARGE_FOLDER_ENTRIES) return entries;
  return entries.filter((entry) => !DATA_FILE.test(entry) || isCredential(`${folder}/${entry}`));
}
