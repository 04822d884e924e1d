// The hook loads this file for every tool call, so it imports nothing.

const ALWAYS_KEPT = 500;
const DATA_FILE =
  /\.(png|jpe?g|gif|webp|svg|tiff?|wav|mp[34]|flac|csv|jsonl|html|pdf|log|np[yz]|parquet)$|\d\.(json|txt|xml)$/i;
/** The names of secrets that can end as a data file's name does. */
const MAY_BE_SECRET = /^(\.|id_|client_secret)/i;

/**
 * Leaves most data files out of a large folder's listing, so that a data set does not overflow a request.
 * The analysis lists a folder only to find secrets, settings, scripts and subfolders, and those all stay.
 */
export const abridgeListing = (entries: string[]): string[] =>
  entries.filter((entry, at) => at < ALWAYS_KEPT || !DATA_FILE.test(entry) || MAY_BE_SECRET.test(entry));
