// Where a host keeps the cleaned text of a Skill's file. The gateway and the host work out the same path.
import { sha256 } from "../base/digest.ts";

/** The folder is apart from the host's state, which no call may read. */
export const cleanedFolder = (home: string) => `${home}/.local/share/skillguard/cleaned`;

export const cleanedCopyPath = (home: string, text: string) => `${cleanedFolder(home)}/${sha256(text)}.md`;
