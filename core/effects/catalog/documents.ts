// Programs that read and convert office documents, markup and tables.
import { baseName, joined, UNKNOWN_SEGMENT } from "../engine/pattern.ts";
import { pathIn, touch } from "../engine/process.ts";
import { type Flags, named, type ProgramSpec, type Programs } from "./spec.ts";

const office: ProgramSpec = {
  isTool: true,
  syntax: "words",
  operands: "read",
  flags: {
    switch: `--headless|-headless --invisible --norestore --nologo --nolockcheck --nodefault --nofirststartwizard
      --cat --writer --calc --impress --draw`,
    optional: "-env:*",
    value: "--convert-to|-convert-to --infilter",
    names: "--outdir|-outdir",
  },
  trace({ name, has, values, operands }, process) {
    const [format] = values("--convert-to").slice(-1);
    if (!format && !has("--cat")) process.trace.notUnderstood(`${name} other than to convert a file`);
    if (process.trace.paths.confined)
      for (const folder of values("--outdir")) process.trace.noteIfNew(pathIn(process, folder));
    for (const path of operands) {
      if (/^(macro|vnd\.)/.test(path)) process.trace.notUnderstood("an office macro");
      const stem = baseName(path)
        .replace(/\.\w+$/, "")
        .replaceAll("*", UNKNOWN_SEGMENT);
      const output = joined(values("--outdir").at(-1) ?? ".", `${stem}.${format?.split(":")[0]}`);
      if (format) touch(process, "write", output);
    }
  },
};

const PDF_ENGINES = /^((pdf|xe|lua)latex|tectonic|wkhtmltopdf|weasyprint|typst|context|pdfroff|prince)$/;

const pandoc: ProgramSpec = {
  isTool: true,
  syntax: "gnu",
  operands: "read",
  flags: {
    switch: `-s|--standalone --toc|--table-of-contents -N|--number-sections --file-scope --sandbox --ascii
      --no-highlight -p|--preserve-tabs --self-contained --embed-resources --strip-comments --reference-links
      --atx-headers --listings -i|--incremental --section-divs -C|--citeproc --natbib --biblatex --mathml --verbose
      --quiet --fail-if-warnings --list-input-formats --list-output-formats --list-highlight-styles -v -h`,
    optional: "--mathjax --katex --list-extensions",
    value: `-f|-r|--from|--read -t|-w|--to|--write --wrap --toc-depth --number-offset --top-level-division --dpi --eol
      --columns --tab-stop --pdf-engine --shift-heading-level-by --track-changes --reference-location
      --markdown-headings --slide-level --id-prefix -T|--title-prefix -D|--print-default-template
      --print-default-data-file -M|--metadata -V|--variable`,
    names: "--resource-path",
    reads: `--metadata-file --template -H|--include-in-header -B|--include-before-body -A|--include-after-body
      --highlight-style --syntax-definition --reference-doc -c|--css --epub-cover-image --epub-metadata --bibliography
      --csl`,
    writes: "-o|--output --extract-media --log",
    lists: "-d|--defaults",
    runs: "-F|--filter -L|--lua-filter --pdf-engine-opt --data-dir",
  },
  trace({ values }, { trace }) {
    const isOwnProgram = values("--pdf-engine").some((engine) => !PDF_ENGINES.test(engine));
    if (isOwnProgram || values("-f -t").some((format) => format.includes(".lua")))
      trace.notUnderstood("pandoc with a reader, writer or PDF engine of its own");
  },
};

const latex: ProgramSpec = {
  isTool: true,
  syntax: "words",
  operands: "read",
  flags: {
    switch: `-halt-on-error|--halt-on-error -file-line-error|--file-line-error -no-shell-escape|--no-shell-escape
      -draftmode|--draftmode -no-pdf -recorder`,
    value: "-interaction|--interaction -synctex|--synctex",
    writes: "-output-directory|--output-directory -jobname|--jobname",
  },
};

const CSV_INPUT: Flags = {
  switch: `-t|--tabs -b|--no-doublequote -S|--skipinitialspace -H|--no-header-row -v|--verbose -l|--linenumbers --zero
    --blanks -I|--no-inference`,
  value: `-d|--delimiter -q|--quotechar -u|--quoting -p|--escapechar -z|--maxfieldsize -e|--encoding -K|--skip-lines
    -L|--locale --date-format --datetime-format -y|--snifflimit`,
};

const reader = (...flags: Flags[]): ProgramSpec => ({ isTool: true, operands: "read", flags });
const converter = (flags: Flags): ProgramSpec => ({ ...reader(flags), lastOperand: "write" });

export const DOCUMENTS: Programs = {
  ...named("soffice libreoffice", office),
  pandoc,
  ...named("pdflatex xelatex", latex),
  markitdown: reader({
    switch: "-v --keep-data-uris",
    value: "-x|--extension -m|--mime-type -c|--charset",
    writes: "-o|--output",
  }),
  docx2txt: {
    ...converter({}),
    trace({ operands: [input, output] }, process) {
      if (input !== undefined && output === undefined) touch(process, "write", `${input.replace(/\.docx$/, "")}.txt`);
    },
  },
  antiword: reader({ switch: "-f -t -L -r -s", value: "-a -p -x -w -i", reads: "-m" }),
  catdoc: reader({ switch: "-a -b -t -u -w -x -8", value: "-d -f -m -s" }),
  unrtf: reader({ switch: "--html --text --vt --latex --rtf -n|--nopict --noremap --quiet" }),
  odt2txt: reader({ switch: "--raw", optional: "--encoding --width --subst", writes: "--output" }),
  xmllint: {
    syntax: "words",
    operands: "read",
    flags: {
      switch: `--noout|-noout --format|-format --html --xmlout --recover --huge --nonet --valid --quiet --nowarning
        --noblanks --nocdata --dropdtd --c14n --exc-c14n --nsclean --stream`,
      value: "--encode --pretty",
      text: "--xpath",
      reads: "--schema --relaxng --schematron --dtdvalid",
      writes: "-o|--output",
    },
  },
  weasyprint: converter({
    switch: "-p|--presentational-hints -v|--verbose -q|--quiet --optimize-images",
    value: "-e|--encoding -m|--media-type --pdf-variant -D|--dpi -j|--jpeg-quality",
    names: "-u|--base-url",
    reads: "-s|--stylesheet -a|--attachment",
  }),
  ssconvert: converter({
    switch: "-S|--export-file-per-sheet --recalc -v|--verbose --list-exporters --list-importers",
    value: "-T|--export-type -I|--import-type -E|--import-encoding -O|--export-options",
    writes: "-M|--merge-to",
  }),
  xlsx2csv: converter({
    switch: "-a|--all -e|--escape -i|--ignoreempty --skipemptycolumns -m|--merge-cells --hyperlinks",
    value: "-s|--sheet -d|--delimiter -f|--dateformat -c|--outputencoding -p|--sheetdelimiter --floatformat",
    text: "-n|--sheetname",
  }),
  in2csv: reader(CSV_INPUT, {
    switch: "-n|--names",
    value: "-f|--format --encoding-xls",
    text: "-k|--key --sheet",
    reads: "-s|--schema",
  }),
  csvcut: reader(CSV_INPUT, { switch: "-n|--names -x|--delete-empty-rows", text: "-c|--columns -C|--not-columns" }),
  csvgrep: reader(CSV_INPUT, {
    switch: "-n|--names -i|--invert-match -a|--any-match",
    text: "-c|--columns -m|--match -r|--regex",
    reads: "-f|--file",
  }),
  csvjoin: reader(CSV_INPUT, { switch: "--outer --left --right", text: "-c|--columns" }),
  csvjson: reader(CSV_INPUT, { switch: "--stream", value: "-i|--indent", text: "-k|--key --lat --lon" }),
  csvlook: reader(CSV_INPUT, { value: "--max-rows --max-columns --max-column-width" }),
  csvsort: reader(CSV_INPUT, { switch: "-n|--names -r|--reverse", text: "-c|--columns" }),
  csvstack: reader(CSV_INPUT, { switch: "--filenames", text: "-g|--groups -n|--group-name" }),
  csvstat: reader(CSV_INPUT, {
    switch: `--csv --json -n|--names --type --nulls --unique --min --max --sum --mean --median --stdev --len --freq
      --count`,
    value: "--freq-count",
    text: "-c|--columns",
  }),
};
