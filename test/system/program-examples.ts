// How test/system/programs.test.ts calls each program: the words that follow the flag that is being tried.

const each = (names, ...examples) => Object.fromEntries(names.split(/\s+/).map((name) => [name, examples]));

/** Programs that start quickly. They are always run, so .ci/run installs them. */
export const QUICK = {
  ...each(
    `cat head tail tac nl rev fold fmt expand column paste sort shuf od hexdump strings base64 iconv wc more bc
    sha256sum cksum stat file du df ls realpath readlink touch rm unlink shred tee`,
    "a.txt",
  ),
  ...each("join comm cmp uniq xxd split ln", "a.txt b.txt"),
  ...each("diff cp mv", "a.txt b.txt", "src other"),
  cut: ["-f1 a.txt"],
  truncate: ["-s0 a.txt"],
  chmod: ["u+x src"],
  mkdir: ["new"],
  rmdir: ["empty"],
  mktemp: ["new.XXXX"],
  tree: ["src"],
  date: ["+%s"],
  // The pattern is also the name of a file, so that a flag which shifts the operands is noticed.
  ...each("grep rg", "b.txt a.txt src"),
  sed: ["p a.txt"],
  gawk: ["1 a.txt"],
  perl: ["-pe s/a/b/ a.txt"],
  jq: [". a.json"],
  find: ["-print"],
  tar: ["-cf new.tar src", "-xf a.tar"],
  zip: ["new.zip a.txt src"],
  ...each("unzip zipinfo", "a.zip"),
  ...each("gzip bzip2 xz dos2unix", "a.txt"),
  ...each("gunzip zcat", "c.txt.gz"),
  patch: ["a.txt a.diff"],
  sqlite3: ["a.db .tables"],
  make: ["all"],
  ...each("env time nice ionice stdbuf xargs", "cat a.txt"),
  timeout: ["9 cat a.txt"],
  bash: ["a.sh"],
  curl: ["file://HERE/a.txt"],
  wget: ["http://127.0.0.1:9/page"],
  xmllint: ["a.xml"],
  ...each("pdfinfo pdffonts pdftotext", "a.pdf"),
  ...each("pdftoppm pdfimages pdfseparate pdfunite qpdf", "a.pdf out"),
};

/** Tried in a repository that has uncommitted changes. */
export const GIT = {
  ...each("status commit tag", ""),
  ...each("add rm restore clean grep ls-files checkout-index", "src"),
  log: ["HEAD"],
  diff: ["HEAD"],
  blame: ["a.txt"],
  checkout: ["other", "src"],
  ...each("switch reset merge rebase cherry-pick read-tree", "other"),
  branch: ["other"],
  mv: ["src/c.txt b.txt"],
  apply: ["a.diff"],
  config: ["user.name"],
  ...each("stash gc", ""),
};

/** Programs that are slow to start or large to install. `ALL_PROGRAMS=1` runs these too, and needs them all. */
export const SLOW = {
  ...each("md5sum shasum less sha1sum sha512sum antiword catdoc unrtf odt2txt shellcheck", "a.txt"),
  ...each("csvcut csvjoin csvjson csvlook csvsort csvstack csvstat", "a.txt"),
  ...each("black isort flake8 python", "a.py"),
  pdftocairo: ["-png a.pdf out"],
  mawk: ["1 a.txt"],
  pdftohtml: ["a.pdf out"],
  gs: ["-dBATCH -dNOPAUSE -sDEVICE=txtwrite -o out.txt a.pdf"],
  pandoc: ["a.txt"],
  dot: ["a.txt"],
  ...each("optipng pngquant jpegoptim", "a.txt"),
  gcc: ["a.c"],
  gofmt: ["a.txt"],
  node: ["a.py"],
  rsync: ["-r src other"],
  scp: ["a.txt b.txt"],
};
