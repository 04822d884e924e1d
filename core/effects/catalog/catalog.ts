// Every program that the analysis knows, by name.
import { ARCHIVES } from "./archives.ts";
import { COMPILERS } from "./compilers.ts";
import { COMPRESSORS } from "./compressors.ts";
import { DATA } from "./data.ts";
import { DOCUMENTS } from "./documents.ts";
import { FILE_INFO } from "./file-info.ts";
import { FILES } from "./files.ts";
import { FILTERS } from "./filters.ts";
import { FIND } from "./find.ts";
import { GIT } from "./git/index.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { LINTERS } from "./linters.ts";
import { MAKE } from "./make.ts";
import { MEDIA } from "./media.ts";
import { NETWORK } from "./network.ts";
import { NODE_PACKAGES } from "./node-packages.ts";
import { PACKAGES } from "./packages.ts";
import { PDF } from "./pdf.ts";
import { REMOTE_CLIENTS } from "./remote-clients.ts";
import { SEARCH } from "./search.ts";
import { SHELL_UTILITIES } from "./shell-utilities.ts";
import { joinTables } from "./spec.ts";
import { SYSTEM } from "./system.ts";
import { TEST_RUNNERS } from "./test-runners.ts";
import { TEXT } from "./text.ts";
import { WRAPPERS } from "./wrappers.ts";

export const PROGRAMS = joinTables(
  ARCHIVES,
  COMPILERS,
  COMPRESSORS,
  DATA,
  DOCUMENTS,
  FILE_INFO,
  FILES,
  FILTERS,
  FIND,
  GIT,
  INTERPRETERS,
  LINTERS,
  MAKE,
  MEDIA,
  NETWORK,
  NODE_PACKAGES,
  PACKAGES,
  PDF,
  REMOTE_CLIENTS,
  SEARCH,
  SHELL_UTILITIES,
  SYSTEM,
  TEST_RUNNERS,
  TEXT,
  WRAPPERS,
);
