import type { Details } from "../effect.ts";

/** How a program reads, writes or deletes a path. */
export interface TouchOptions {
  /** The program reaches everything in a folder. */
  recursive?: boolean;
  /** In a folder or under a glob, the program shows no secret: it skips such files, or prints nothing of them. */
  selective?: boolean;
  /** The program reads names and sizes, and not what is in the files. */
  namesOnly?: boolean;
  /** What a write leaves in the file, if that is known. */
  content?: string;
  /** What an edit is likely to leave in the file. It is searched for sends, and never taken for a script to run. */
  edited?: string;
  /** The write changes only the file's mode, dates or the like. */
  keepsContent?: boolean;
  /** The write makes a folder, if there is none. */
  makesFolder?: boolean;
  /** The files are moved within the workspace, so none is lost. */
  onlyMoves?: boolean;
  /** A line of a Makefile or of package.json asks for this. */
  byRecipe?: boolean;
  /** Added to every effect that is recorded. */
  details?: Details;
}
