// Says, for each file that the sandbox kept from a call, whether asking could help.

import type { Confinement } from "../../../core/review/confinement.ts";
import type { Resource } from "../../../core/review/resources.ts";
import { isWithin } from "../../hosts/shared/files.ts";
import { stateFolder } from "../../hosts/shared/state-folder.ts";
import type { Stop } from "./protocol.ts";

export function fileStops({ hidden }: Confinement, undone: Resource[], refused: Resource[]): Stop[] {
  const isHidden = (path: string) => [...hidden, stateFolder()].some((folder) => isWithin(folder, path));
  return [...undone.map((resource) => ({ ...resource, reason: "The change was undone." })), ...refused].map((stop) => ({
    ...stop,
    askable: !isHidden(stop.target),
  }));
}
