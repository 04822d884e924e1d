import { baseName } from "../engine/pattern.ts";
import { touch } from "../engine/process.ts";
import { named, type ProgramSpec, type Programs } from "./spec.ts";

const COMPILER = { isTool: true, syntax: "words", responseFiles: true, operands: "read" } as const;

/** Flags for the linker that name no program and no output. */
const PLAIN_LINKER_FLAGS = /^l,(-(rpath[,=][^,]+|-?(as-needed|gc-sections|no-undefined)|soname,[^,]+|z,\w+|O\d|s),?)+$/;

const cc: ProgramSpec = {
  ...COMPILER,
  flags: {
    switch: `-c -S -E -s -v -w -ansi -pedantic -pedantic-errors -pipe -pthread -static -shared -rdynamic -pie -no-pie
      -pg --coverage -nostdlib -nostdinc -M -MM -MD -MMD -MP -dM -dumpversion -dumpmachine`,
    optional: "-O* -g* -W* -f* -m* -std -stdlib",
    value: "-l* -x* -U* -MT -arch -target|--target -framework",
    text: "-D*",
    names: "-I* -L* -isystem -iquote",
    reads: "-include",
    writes: "-o* -MF",
    runs: "-wrapper -fplugin|-fpass-plugin -B* -specs",
  },
  trace({ name, has, values, operands }, process) {
    // These pass flags on to another program, or name files and programs of their own.
    const passesOn = values("-W*").some((flag) => /^[lap],/.test(flag) && !PLAIN_LINKER_FLAGS.test(flag));
    if (passesOn || values("-f* -m*").some((flag) => /^(plugin|module|llvm)|^(dump|opt-info).*=|=.*[/.|]/.test(flag)))
      process.trace.notUnderstood(`${name} with a flag that can name another program or file`);
    const besideOutput = [...(has("-MD -MMD") && !has("-MF") ? [".d"] : []), ...(has("--coverage") ? [".gcno"] : [])];
    for (const path of has("-o*") ? values("-o*") : operands.map(baseName))
      for (const ending of besideOutput) touch(process, "write", path.replace(/(\.\w+)?$/, ending));
    if (has("-o*") || has("-E -M -MM") || values("-f*").includes("syntax-only") || operands.length === 0) return;
    const objects = operands.map((path) => baseName(path).replace(/\.\w+$/, has("-S") ? ".s" : ".o"));
    for (const path of has("-c -S") ? objects : ["a.out"]) touch(process, "write", path);
  },
};

const tsc: ProgramSpec = {
  ...COMPILER,
  flags: {
    // Each of these may be followed by true or false, which is then taken for a file to read.
    switch: `-b|--build -w|--watch -v --init --noEmit --noEmitOnError --noCheck --pretty --strict --strictNullChecks
      --noImplicitAny --noImplicitReturns --noUnusedLocals --noUnusedParameters --noUncheckedIndexedAccess
      --exactOptionalPropertyTypes --skipLibCheck --esModuleInterop --allowSyntheticDefaultImports --allowJs --checkJs
      --resolveJsonModule --isolatedModules --verbatimModuleSyntax --allowImportingTsExtensions --downlevelIteration
      --experimentalDecorators --emitDecoratorMetadata --forceConsistentCasingInFileNames -d|--declaration
      --declarationMap --emitDeclarationOnly --sourceMap --removeComments -i|--incremental --composite --showConfig
      --listFiles --listFilesOnly --listEmittedFiles --explainFiles --traceResolution --diagnostics
      --extendedDiagnostics --noErrorTruncation --preserveWatchOutput --ignoreConfig --verbose --force --dry --clean`,
    value: "-t|--target -m|--module --moduleResolution --moduleDetection --lib --jsx --types --ignoreDeprecations",
    names: "--rootDir --baseUrl --typeRoots",
    reads: "-p|--project",
    writes: "--outDir --outFile --declarationDir --tsBuildInfoFile",
  },
};

const rustc: ProgramSpec = {
  isTool: true,
  responseFiles: true,
  operands: "read",
  flags: {
    switch: "-g -O --test -v|--verbose -V",
    value: `--edition --crate-name --crate-type --emit --cfg --target --print --explain --error-format --color -l
      -A|--allow -W|--warn -D|--deny -F|--forbid -C|--codegen`,
    names: "-L",
    writes: "-o --out-dir",
    runs: "--extern -Z",
  },
  trace({ values }, { trace }) {
    const namesPath = values("--emit --print").some((kind) => kind.includes("="));
    if (namesPath || values("-C").some((option) => /^(link|incremental|profile|llvm|dlltool)/.test(option)))
      trace.notUnderstood("rustc with a flag that can name another program or file");
  },
};

const javac: ProgramSpec = {
  ...COMPILER,
  flags: {
    switch: "-deprecation -nowarn -parameters -verbose -version -Werror --enable-preview -proc:none",
    optional: "-g* -Xlint*",
    value: "-encoding -source|--source -target|--target --release --add-modules -Xmaxerrs",
    names: "-cp|-classpath|--class-path -sourcepath|--source-path -p|--module-path",
    writes: "-d -s -h",
    runs: "-processor -processorpath|--processor-path",
  },
};

export const COMPILERS: Programs = { ...named("gcc g++ cc clang", cc), tsc, rustc, javac };
