export { snapshotOf } from "./files.ts";
