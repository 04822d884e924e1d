// Programs that read, render and rearrange PDF files.
import { isExact, UNKNOWN_SEGMENT } from "../engine/pattern.ts";
import { type Process, touch } from "../engine/process.ts";
import { isOneOf } from "./arguments.ts";
import { screen } from "./screen.ts";
import type { Call, Flags, ProgramSpec, Programs } from "./spec.ts";

const PAGES: Flags = { switch: "-q -v -h|-help", value: "-f -l", text: "-opw -upw" };
const RENDERING: Flags = {
  switch: "-o -e -singlefile -cropbox -mono -gray -png -jpeg -tiff",
  value: "-r -rx -ry -scale-to -scale-to-x -scale-to-y -x -y -W -H -sz -jpegopt -tiffcompression",
};

/** One of Poppler's tools, which read their first operand and write their last. */
const poppler = (flags: Flags[], trace?: ProgramSpec["trace"]): ProgramSpec => ({
  isTool: true,
  syntax: "words",
  operands: "read",
  lastOperand: "write",
  flags: [PAGES, ...flags],
  trace,
});

const stemOf = (path: string) => path.replace(/\.pdf$/i, "");

/** Writes a file for each page or image, whose name begins with the last operand or else with the PDF's own name. */
function writesSeries({ has, operands: [input, prefix] }: Call, process: Process): void {
  if (input === undefined || prefix === "-" || has("-list -stdout")) return;
  const stems = prefix === undefined ? [stemOf(input), stemOf(input).replace(/.*\//s, "")] : [prefix];
  const ending = has("-jpeg") ? "jpg" : has("-png") ? "png" : UNKNOWN_SEGMENT;
  for (const stem of stems)
    touch(process, "write", has("-singlefile") ? `${stem}.${ending}` : `${stem}-${UNKNOWN_SEGMENT}.${ending}`);
}

const qpdf: ProgramSpec = {
  isTool: true,
  syntax: "words",
  responseFiles: true,
  operands: "traced",
  flags: {
    switch: `-- --empty --replace-input --pages --overlay --underlay --encrypt --decrypt --linearize --check --qdf
      --show-npages --show-pages --show-encryption --show-xref --is-encrypted --requires-password --with-images
      --flatten-rotation --generate-appearances --optimize-images --recompress-flate --remove-restrictions
      --deterministic-id --no-warn --warning-exit-0 --progress --verbose --list-attachments --cleartext-metadata
      --allow-weak-crypto --no-original-object-ids --coalesce-contents`,
    optional: `--rotate --split-pages --collate --json --json-key --object-streams --stream-data --compress-streams
      --compression-level --decode-level --normalize-content --flatten-annotations --min-version --force-version
      --show-object --remove-unreferenced-resources --range --to --from --repeat --bits --print --modify --extract
      --annotate --assemble --form --use-aes --accessibility`,
    text: "--password --user-password --owner-password",
    reads: "--file --password-file",
  },
  trace({ has, args, words }, process) {
    // A password that stands in the call locks nobody out, unless the only copy is replaced.
    if (has("--encrypt") && (has("--replace-input") || !args.every(isExact)))
      process.trace.notUnderstood("encrypting a file in place, or with a password that is not known");
    // These flags open a section that ends at `--`. Outside sections stand the input and the output.
    const files: string[] = [];
    let section = "--";
    for (const word of words) {
      const [value = ""] = word.values;
      if (isOneOf(word, "-- --pages --overlay --underlay --encrypt")) section = word.flag?.spellings[0] ?? "--";
      else if (word.flag) continue;
      else if (section === "--") files.push(value);
      else if (section === "--encrypt") screen(process, /[./]/.test(value) ? value : "");
      else touch(process, "read", value);
    }
    const inputs = has("--empty --replace-input") ? 0 : 1;
    for (const [at, path] of files.entries()) touch(process, at < inputs ? "read" : "write", path);
    if (has("--split-pages"))
      touch(process, "write", (files.at(-1) ?? "").replace(/(\.pdf)?$/i, `-${UNKNOWN_SEGMENT}$1`));
  },
};

const gs: ProgramSpec = {
  isTool: true,
  syntax: "words",
  responseFiles: true,
  operands: "read",
  flags: {
    switch: "-q -h -v -f",
    optional: "-d* -D* -s* -S* -r* -g*",
    writes: "-o* -sOutputFile|-sOUTPUTFILE",
    runs: "-c",
  },
  trace({ args }, { trace }) {
    const pipesOrUnlocks = /^-d(NO|DELAY)SAFER|%pipe|(^|=|^-o)\|/i;
    const namesFile = /^-s\w*(file|path|dir|stdout|stderr)\w*[=#]/i;
    if (
      args.some((arg) => pipesOrUnlocks.test(arg) || (namesFile.test(arg) && !/^-s(OutputFile|OUTPUTFILE)=/.test(arg)))
    )
      trace.notUnderstood("gs outside its sandbox");
  },
};

/** Its keywords have no dashes. Whatever follows `output` is written, and any other word may be a file to read. */
const pdftk: ProgramSpec = {
  isTool: true,
  syntax: "none",
  operands: "traced",
  trace({ operands }, process) {
    for (const [at, word] of operands.entries()) {
      if (/_pw$/.test(operands[at - 1] ?? "")) continue;
      touch(process, operands[at - 1] === "output" ? "write" : "read", word.replace(/^[A-Z]+=/, ""));
    }
    if (operands.includes("burst") && !operands.includes("output"))
      touch(process, "write", `pg_${UNKNOWN_SEGMENT}.pdf`);
    if (operands.includes("unpack_files"))
      touch(process, "write", operands.includes("output") ? (operands.at(-1) ?? ".") : ".", { recursive: true });
  },
};

export const PDF: Programs = {
  qpdf,
  gs,
  pdftk,
  pdfinfo: poppler([
    { switch: "-box -meta -custom -js -struct -struct-text -isodates -rawdates -dests -url", value: "-enc" },
  ]),
  pdffonts: poppler([{ switch: "-subst" }]),
  pdftotext: poppler(
    [
      {
        switch: "-layout -raw -nodiag -htmlmeta -tsv -nopgbrk -bbox -bbox-layout -cropbox",
        value: "-r -x -y -W -H -fixed -enc -eol -colspacing",
      },
    ],
    ({ has, operands: [input, output] }, process) => {
      const ending = has("-htmlmeta -bbox -bbox-layout") ? "html" : "txt";
      if (input !== undefined && output === undefined) touch(process, "write", `${stemOf(input)}.${ending}`);
    },
  ),
  pdftoppm: poppler(
    [RENDERING, { switch: "-hide-annotations -forcenum -progress", value: "-aa -aaVector -freetype -thinlinemode" }],
    (call, process) => (call.operands.length > 1 ? writesSeries(call, process) : undefined),
  ),
  pdftocairo: poppler(
    [
      RENDERING,
      {
        switch: "-ps -eps -pdf -svg -transp -origpagesizes -nocrop -expand -noshrink -nocenter",
        value: "-antialias -paper -paperw -paperh",
      },
    ],
    writesSeries,
  ),
  pdfimages: poppler([{ switch: "-png -tiff -j -jp2 -jbig2 -ccitt -all -list -p" }], writesSeries),
  pdftohtml: poppler(
    [
      {
        switch: "-p -c -s -dataurls -i -noframes -stdout -xml -hidden -nomerge -fontfullname",
        value: "-zoom -enc -fmt",
      },
    ],
    ({ operands: [input, output = input] }, process) => {
      if (output !== undefined)
        touch(process, "write", `${output.replace(/\.(pdf|html|xml)$/i, "")}${UNKNOWN_SEGMENT}.${UNKNOWN_SEGMENT}`);
    },
  ),
  pdfunite: poppler([]),
  pdfseparate: poppler([], ({ operands }, process) => {
    for (const pattern of operands.slice(1)) touch(process, "write", pattern.replace(/%\d*d/, UNKNOWN_SEGMENT));
  }),
  ocrmypdf: {
    isTool: true,
    operands: "read",
    lastOperand: "write",
    flags: {
      switch: `-r|--rotate-pages -d|--deskew -c|--clean -i|--clean-final --remove-background -f|--force-ocr
        -s|--skip-text --redo-ocr -q|--quiet`,
      maybe: "-v|--verbose",
      value: "-l|--language -j|--jobs -O|--optimize --output-type --image-dpi --oversample --pages --tesseract-timeout",
      text: "--title --author --subject --keywords",
      writes: "--sidecar",
      runs: "--plugin",
    },
  },
  img2pdf: {
    isTool: true,
    operands: "read",
    flags: {
      switch: "-a|--auto-orient -D|--nodate -v|--verbose",
      value: "-S|--pagesize -s|--imgsize -b|--border -f|--fit -r|--rotation",
      text: "--title --author --subject",
      writes: "-o|--output",
      lists: "--from-file",
    },
  },
};
