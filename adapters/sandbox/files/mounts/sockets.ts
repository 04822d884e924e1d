// Keeps a call from the machine's Unix sockets. A read-only mount does not stop connect(), so there are three defences:
// /run and /tmp are the sandbox's own, each socket that is known when the call starts is covered, and Landlock refuses
// the rest on kernels that can.
import { existsSync, readFileSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";
import { realPath } from "../../../hosts/shared/files.ts";
import type { Draft } from "../draft.ts";
import { entriesOf, IS_LINUX, statOf } from "../exact-paths.ts";
import { INSIDE, TEMPORARY_FOLDERS } from "../places.ts";
import type { Finding } from "../survey/index.ts";

/** Returns the name of each socket that is bound outside. The sandbox has its own network, so its sockets are not listed. */
function boundOutside(): string[] {
  const table = IS_LINUX ? readFileSync("/proc/net/unix", "utf8") : "";
  return [...new Set([...table.matchAll(/^\w+:(?: +\w+){6} ([^@].*)$/gm)].map(([, name = ""]) => name))];
}

/** Sorts the sockets and named pipes in view into the conversation's own, and all others. */
export function sortChannels({ findings, view, memory, confinement }: Draft): { own: string[]; foreign: Finding[] } {
  const names = boundOutside();
  const bound = names.filter((name) => isAbsolute(name)).map((name) => realPath(name));
  const relative = names.filter((name) => !isAbsolute(name)).map((name) => basename(name));
  const isOwn = (path: string) =>
    confinement.write.includes(path) ||
    (view.canChange(path) &&
      (statOf(path)?.birthtimeMs ?? 0) >= memory.since &&
      !bound.includes(path) &&
      !relative.includes(basename(path)));

  const walked = findings.filter(({ kind }) => kind === "channel").map(({ path }) => path);
  const all = [...new Set([...walked, ...bound.filter((path) => view.shows(path) && statOf(path)?.isSocket())])];
  return {
    own: all.filter(isOwn),
    foreign: all.filter((path) => !isOwn(path)).map((path) => ({ path, kind: "channel", isFolder: false })),
  };
}

const PERL = "/usr/bin/perl";

/**
 * Applies Landlock, and then runs the command. Node cannot make these system calls, and Perl is on nearly every Linux.
 * From ABI 9, RESOLVE_UNIX refuses every socket that was bound outside this call, unless a rule names its path.
 * REFER is handled only to allow it everywhere, because any ruleset would otherwise forbid moves between folders.
 */
const LANDLOCK = `
use Fcntl ();
my ($CREATE, $ADD_RULE, $RESTRICT, $REFER, $RESOLVE_UNIX, $O_PATH) = (444, 445, 446, 1 << 13, 1 << 16, 010000000 | Fcntl::O_NOFOLLOW());
my @own = splice @ARGV, 0, shift;
delete $ENV{PERL_BADLANG};
if (syscall($CREATE, 0, 0, 1) >= 9) {
  my $ruleset = syscall($CREATE, my $handled = pack("Q", $REFER | $RESOLVE_UNIX), 8, 0);
  for ([$REFER, "/"], map [$RESOLVE_UNIX, $_], @own) {
    sysopen(my $place, $_->[1], $O_PATH) or next;
    syscall($ADD_RULE, $ruleset, 1, my $rule = pack("Ql", $_->[0], fileno $place), 0);
  }
  syscall($RESTRICT, $ruleset, 0) == 0 or die "skillguard: Landlock could not be applied: $!\\n";
}
exec { $ARGV[0] } @ARGV or die "skillguard: cannot run $ARGV[0]: $!\\n";
`;

/** Lists the places in which only the conversation's own calls can make a socket. */
function ownPlaces({ view, temporary }: Draft): string[] {
  const mounted = TEMPORARY_FOLDERS.flatMap((folder) => view.below(folder));
  if (!mounted.some((path) => view.shows(path) && statOf(path)?.isDirectory())) return ["/dev/shm", INSIDE, "/tmp"];
  // A rule for /tmp would also cover the machine's folders that are shown inside it.
  const entries = entriesOf(temporary).map(({ name }) => `/tmp/${name}`);
  return ["/dev/shm", INSIDE, ...entries.filter((entry) => !mounted.some((path) => isWithin(entry, path)))];
}

/** Returns the words to put before a command, so that it reaches only the conversation's sockets, and `sockets`. */
export function socketLauncher(draft: Draft, sockets: string[]): string[] {
  if (!IS_LINUX || !existsSync(PERL)) return [];
  const own = [...ownPlaces(draft), ...sockets];
  // Perl would otherwise warn on every call about a locale that is not installed.
  return ["/usr/bin/env", "PERL_BADLANG=0", PERL, "-e", LANDLOCK, "--", String(own.length), ...own];
}
