// Builds the seccomp filter of a call. It closes the few system calls that reach past namespaces and mounts.

/** The AUDIT_ARCH values of x86-64, x86, 64-bit ARM and 32-bit ARM. A 64-bit kernel also runs 32-bit programs. */
const ARCHITECTURES = [0xc000003e, 0x40000003, 0xc00000b7, 0x40000028];

/** Each system call's number on those architectures, in the same order. */
const NUMBERS = {
  ioctl: [16, 54, 29, 54],
  socket: [41, 359, 198, 281],
  socketcall: [undefined, 102, undefined, undefined],
  clone: [56, 120, 220, 120],
  clone3: [435, 435, 435, 435],
  unshare: [272, 310, 97, 337],
  add_key: [248, 286, 217, 309],
  request_key: [249, 287, 218, 310],
  keyctl: [250, 288, 219, 311],
  io_uring_setup: [425, 425, 425, 425],
};

/** The values of `process.arch` on which Skillguard confines calls. All of them are little-endian. */
export const FILTERED_ARCHITECTURES = ["x64", "arm64", "arm"];

const [EPERM, ENOSYS, EAFNOSUPPORT] = [1, 38, 97];
const [TIOCSTI, TIOCLINUX, CLONE_NEWUSER, AF_VSOCK, SYS_SOCKET] = [0x5412, 0x541c, 0x10000000, 40, 1];
/** x86-64 has a second set of numbers from here up, for the x32 ABI. */
const FIRST_X32_CALL = 0x40000000;

// Classic BPF's operations, and seccomp's answers.
const [LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x35, 0x45, 0x06];
const [ALLOW, FAIL_WITH] = [0x7fff0000, 0x00050000];
/** Offsets in the kernel's `struct seccomp_data`. An argument is judged by its low 32 bits. */
const FIELDS = { number: 0, architecture: 4, first: 16, second: 24 };

type Field = keyof typeof FIELDS;
type Test = [field: Field, comparison: number, value: number];
type Instruction = [operation: number, skipIfTrue: number, skipIfFalse: number, value: number];

const REFUSALS: { call: keyof typeof NUMBERS; when?: Test; error: number }[] = [
  // These type into a terminal, whose shell would run the text unconfined.
  { call: "ioctl", when: ["second", IF_EQUAL, TIOCSTI], error: EPERM },
  { call: "ioctl", when: ["second", IF_EQUAL, TIOCLINUX], error: EPERM },
  // In a new user namespace, a process could shed the mounts that keep protected files from being renamed.
  { call: "clone", when: ["first", IF_ANY_BIT, CLONE_NEWUSER], error: EPERM },
  { call: "unshare", when: ["first", IF_ANY_BIT, CLONE_NEWUSER], error: EPERM },
  // A virtual machine's sockets to its host ignore network namespaces.
  { call: "socket", when: ["first", IF_EQUAL, AF_VSOCK], error: EAFNOSUPPORT },
  // The kernel's keyrings hold the user's logins, and are inherited.
  { call: "add_key", error: ENOSYS },
  { call: "request_key", error: ENOSYS },
  { call: "keyctl", error: ENOSYS },
  // A filter cannot see what these are asked to do. Programs fall back from the first two to older calls.
  { call: "clone3", error: ENOSYS },
  { call: "io_uring_setup", error: ENOSYS },
  { call: "socketcall", when: ["first", IF_EQUAL, SYS_SOCKET], error: ENOSYS },
];

const answer = (value: number): Instruction[] => [[RETURN, 0, 0, value]];

const onlyIf = ([field, comparison, value]: Test, body: Instruction[]): Instruction[] => [
  [LOAD, 0, 0, FIELDS[field]],
  [comparison, 0, body.length, value],
  ...body,
];

function rulesFor(column: number): Instruction[] {
  const refusals = REFUSALS.flatMap(({ call, when, error }) => {
    const refuse = answer(FAIL_WITH | error);
    const number = NUMBERS[call][column];
    return number === undefined ? [] : onlyIf(["number", IF_EQUAL, number], when ? onlyIf(when, refuse) : refuse);
  });
  return [
    ...onlyIf(["number", IF_AT_LEAST, FIRST_X32_CALL], answer(FAIL_WITH | ENOSYS)),
    ...refusals,
    ...answer(ALLOW),
  ];
}

/** Returns the compiled filter, as bubblewrap's --seccomp reads it. */
export function seccompFilter(): Buffer {
  const program = [
    ...ARCHITECTURES.flatMap((id, column) => onlyIf(["architecture", IF_EQUAL, id], rulesFor(column))),
    ...answer(FAIL_WITH | ENOSYS),
  ];
  const filter = Buffer.alloc(8 * program.length);
  for (const [index, [operation, skipIfTrue, skipIfFalse, value]] of program.entries()) {
    filter.writeUInt16LE(operation, 8 * index);
    filter.writeUInt8(skipIfTrue, 8 * index + 2);
    filter.writeUInt8(skipIfFalse, 8 * index + 3);
    filter.writeUInt32LE(value, 8 * index + 4);
  }
  return filter;
}
