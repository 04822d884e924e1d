// Programs for images, sound and video.
import { joined, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Process, touch } from "../engine/process.ts";
import { isOneOf } from "./arguments.ts";
import { pathsIn, screen, textOfList } from "./screen.ts";
import { type Call, type Flags, named, type ProgramSpec, type Programs } from "./spec.ts";

/** These tools also open paths that are part of a word, as in `label:@notes.txt` or `subtitles=/a.srt`. */
function readEmbeddedPaths({ words }: Call, process: Process): void {
  for (const word of words.flatMap(({ values }) => values)) {
    screen(process, word.replace(/\[[^\]]*\]$/, ""));
    for (const path of pathsIn(word)) if (path !== word && /^\.{0,2}\/./.test(path)) touch(process, "read", path);
  }
}

const IMAGE_MAGICK: Flags = {
  switch: `-append +append -adjoin +adjoin -antialias +antialias -auto-gamma -auto-level -auto-orient -coalesce
    -composite -contrast +contrast -despeckle -enhance -equalize -flatten -flip -flop -monochrome -mosaic -negate
    -normalize -ping -quiet +repage -reverse -strip +swap -transpose -trim -verbose +clone +delete +dither
    +channel +matte -version`,
  value: `-adaptive-resize -alpha -background -blur -border -bordercolor -brightness-contrast -channel -chop -clone
    -colorize -colors -colorspace -compose -compress -contrast-stretch -crop -define -delay -delete -density -depth
    -deskew -dispose -dither -extent -fill -filter -frame -fuzz -gamma -gaussian-blur -geometry -gravity -interlace
    -kerning -layers -level -loop -mode -modulate -opaque -page -pointsize -quality -repage -resample -resize -rotate
    -sample -sampling-factor -scale -sepia-tone -sharpen -shave -size -splice -stroke -strokewidth -threshold
    -thumbnail -tile -transparent -type -undercolor -units -unsharp -weight`,
  // For montage it is a switch, and for convert it takes a value.
  maybe: "-shadow",
  text: "-caption -comment -draw -format -label -title",
  pair: "-annotate -distort -evaluate -limit -morphology -set",
  names: "-font",
  reads: "-profile",
  writes: "-write|+write",
  runs: "-script -process",
};

const imageMagick: ProgramSpec = {
  isTool: true,
  syntax: "words",
  responseFiles: true,
  operands: "read",
  lastOperand: "write",
  flags: IMAGE_MAGICK,
  trace(call, process) {
    const { name, operands } = call;
    readEmbeddedPaths(call, process);
    if (operands.some((operand) => /^(msl|ephemeral):|\.msl$/i.test(operand)) || operands[0] === "conjure")
      process.trace.notUnderstood(`${name} with a script`);
    // A prefix such as `png:` chooses the format, and `magick mogrify` rewrites all that it reads.
    const outputs = operands[0] === "mogrify" ? operands.slice(1) : operands.slice(1).slice(-1);
    for (const path of [...outputs, ...call.values("-write")])
      touch(process, "write", path.replace(/^\w+:(?!\/\/)/, "") || "-");
  },
};

/** Each of these may also name a stream, as in `-c:v` or `-b:a:0`. */
const perStream = (flags: string) =>
  flags
    .split(" ")
    .flatMap((flag) => ["", ":v", ":a", ":s", ":v:0", ":a:0"].map((stream) => `${flag}${stream}`))
    .join(" ");

const FF_SHARED: Flags = {
  switch: "-hide_banner -version -codecs -encoders -decoders -formats -filters",
  value: "-v|-loglevel -f -analyzeduration -probesize",
  reads: "-i",
};

function traceFfmpeg(call: Call, process: Process): void {
  readEmbeddedPaths(call, process);
  // A concat list may name only plain relative paths, unless `-safe 0` is given.
  if (!call.has("-safe")) return;
  const afterSafe = call.words.slice(call.words.findIndex((word) => isOneOf(word, "-safe")));
  for (const list of afterSafe.find((word) => isOneOf(word, "-i"))?.values ?? []) {
    const text = textOfList(process, list);
    if (text.includes(UNKNOWN_TEXT))
      process.trace.notUnderstood(`the list of files ${list}, which is not known beforehand`);
    for (const [, path = ""] of text.matchAll(/^[ \t]*file[ \t]+'?([^'\r\n]*)/gm))
      touch(process, "read", joined(`${list}/..`, path));
  }
}

const ffmpeg: ProgramSpec = {
  isTool: true,
  syntax: "words",
  operands: "write",
  flags: [
    FF_SHARED,
    {
      switch: "-y -n -an -vn -sn -dn -shortest -nostdin -nostats -stats -re -copyts",
      value: `-ss -sseof -t -to -s -aspect -ar -ac -ab -acodec -vcodec -map -map_metadata -map_chapters -pix_fmt -crf
        -preset -tune -level -g -movflags -loop -stream_loop -framerate -vframes -vsync -fps_mode -threads -safe
        -pattern_type -start_number -update -maxrate -bufsize -itsoffset -sample_fmt -strict -segment_time
        -reset_timestamps -avoid_negative_ts -vf -af -filter_complex|-lavfi
        ${perStream("-c -codec -b -q -qscale -r -frames -filter -profile -tag")}`,
      text: "-metadata -metadata:s:v -metadata:s:a",
    },
  ],
  trace: traceFfmpeg,
};

const tesseract: ProgramSpec = {
  isTool: true,
  syntax: "words",
  operands: "traced",
  flags: {
    switch: "--list-langs -v",
    value: "-l --psm --oem --dpi -c",
    reads: "--tessdata-dir --user-words --user-patterns",
  },
  trace({ operands: [input = "-", output = "-", ...configs] }, process) {
    for (const path of [input, ...configs]) touch(process, "read", path);
    if (output === "-" || output === "stdout") return;
    for (const path of [output, `${output}.${UNKNOWN_SEGMENT}`]) touch(process, "write", path);
  },
};

export const MEDIA: Programs = {
  ...named("convert magick montage", imageMagick),
  identify: { ...imageMagick, lastOperand: "read", trace: readEmbeddedPaths },
  ffmpeg,
  ffprobe: {
    isTool: true,
    syntax: "words",
    operands: "read",
    flags: [
      FF_SHARED,
      {
        switch: `-show_format -show_streams -show_frames -show_packets -show_chapters -show_error -count_frames
          -count_packets -pretty -sexagesimal`,
        value: "-show_entries -select_streams -of|-print_format|-output_format -read_intervals",
        writes: "-o",
      },
    ],
    trace: traceFfmpeg,
  },
  tesseract,
  dot: {
    isTool: true,
    operands: "read",
    flags: { switch: "-O -q -v -V -x -y", optional: "-n -s", value: "-T -K -G -N -E", writes: "-o" },
    trace({ has, operands }, process) {
      if (has("-O")) for (const path of operands) touch(process, "write", `${path}.${UNKNOWN_SEGMENT}`);
    },
  },
  optipng: {
    syntax: "words",
    operands: "write",
    flags: {
      switch: "-clobber -fix -force -preserve -quiet|--quiet -silent -simulate -v -nb -nc -np -nx -nz",
      value: "-o* -i* -zc* -zm* -zs* -strip|--strip",
      writes: "-out|--out -dir|--dir -log",
    },
  },
  jpegoptim: {
    operands: "write",
    flags: {
      switch: `-f|--force -n|--noaction -o|--overwrite -p|--preserve -P|--preserve-perms -q|--quiet -t|--totals
        -v|--verbose -s|--strip-all --strip-none --strip-com --strip-exif --strip-iptc --strip-icc --strip-xmp
        --all-normal --all-progressive --stdout`,
      value: "-m|--max -S|--size -T|--threshold",
      writes: "-d|--dest",
    },
  },
  pngquant: {
    operands: "write",
    flags: {
      switch: "-f|--force --skip-if-larger --nofs --strip -v|--verbose",
      value: "--ext -Q|--quality -s|--speed --posterize",
      writes: "-o|--output",
    },
    trace({ has, values, operands }, process) {
      const ending = values("--ext").at(-1) ?? `-${UNKNOWN_SEGMENT}.png`;
      if (!has("-o")) for (const path of operands) touch(process, "write", path.replace(/\.png$/, "") + ending);
    },
  },
};
