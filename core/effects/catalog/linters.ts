// Programs that check and format source files.
import { type Flags, named, type ProgramSpec, type Programs } from "./spec.ts";

const checker = (flags: Flags | Flags[]): ProgramSpec => ({ isTool: true, operands: "read", flags });

/** Goes through the source files under its operands, and rewrites them if it is given one of the flags in `fixes`. */
const walker = (flags: Flags | Flags[], fixes = ""): ProgramSpec => ({
  ...checker(flags),
  operandsWith: { [fixes]: "write" },
  recursive: true,
  selective: true,
  defaultsToHere: true,
});

/** Rewrites the source files under its operands, unless it is given one of the flags in `onlyChecks`. */
const formatter = (flags: Flags | Flags[], onlyChecks: string): ProgramSpec => ({
  ...walker(flags),
  operands: "write",
  operandsWith: { [onlyChecks]: "read" },
});

const RUFF: Flags = {
  switch: "-q|--quiet -s|--silent -v|--verbose --isolated -n|--no-cache --preview --diff --force-exclude",
  value: "--line-length --target-version --output-format --color",
  text: "--exclude --extend-exclude --stdin-filename",
  reads: "--config",
  writes: "--cache-dir",
};

const ruffCheck = walker(
  [
    RUFF,
    {
      switch: `--fix --fix-only --no-fix --unsafe-fixes --show-fixes --add-noqa --statistics --show-files
        --show-settings --ignore-noqa -e|--exit-zero --exit-non-zero-on-fix`,
      value: "--select --ignore --extend-select --extend-ignore --fixable --unfixable",
      text: "--per-file-ignores",
      writes: "-o|--output-file",
    },
  ],
  "--fix --fix-only --add-noqa",
);

const biomeCheck = walker(
  {
    switch: `--write --fix --unsafe --apply --apply-unsafe --staged --changed --verbose --error-on-warnings
      --no-errors-on-unmatched --skip-parse-errors`,
    value: `--reporter --max-diagnostics --diagnostic-level --log-level --colors --only --skip --since --indent-style
      --indent-width --line-width --formatter-enabled --linter-enabled --assist-enabled --files-ignore-unknown`,
    text: "--stdin-file-path",
    reads: "--config-path",
  },
  "--write --fix --apply --apply-unsafe",
);

export const LINTERS: Programs = {
  eslint: {
    ...walker(
      {
        switch: `--fix --fix-dry-run --quiet --cache --color --debug --stdin --ignore --eslintrc --config-lookup
          --inline-config --warn-ignored --error-on-unmatched-pattern --report-unused-disable-directives --stats -v`,
        value: "--ext -f|--format --max-warnings --fix-type --env --global --cache-strategy --concurrency",
        text: "--rule --ignore-pattern --stdin-filename --parser-options",
        names: "--print-config",
        reads: "-c|--config --ignore-path",
        writes: "-o|--output-file --cache-location",
        runs: "--plugin --parser --rulesdir",
      },
      "--fix",
    ),
    negates: true,
  },
  prettier: {
    ...walker(
      {
        switch: `-w|--write -c|--check -l|--list-different -u|--ignore-unknown --cache --color --semi --single-quote
          --jsx-single-quote --use-tabs --bracket-spacing --bracket-same-line --editorconfig
          --error-on-unmatched-pattern -v`,
        value: `--parser --print-width --tab-width --trailing-comma --arrow-parens --end-of-line --prose-wrap
          --quote-props --log-level|--loglevel`,
        names: "--stdin-filepath --find-config-path --file-info",
        reads: "--config --ignore-path",
        writes: "--cache-location",
        runs: "--plugin",
      },
      "--write",
    ),
    negates: true,
  },
  biome: {
    isTool: true,
    operands: "value",
    subcommands: { ...named("check lint format ci", biomeCheck), ...named("version explain", { operands: "value" }) },
  },
  ruff: {
    isTool: true,
    operands: "value",
    flags: RUFF,
    subcommands: {
      check: ruffCheck,
      format: formatter([RUFF, { switch: "--check", value: "--range" }], "--check --diff"),
      ...named("version rule linter config", { operands: "value", flags: { switch: "--all" } }),
    },
    otherwise: ruffCheck,
  },
  black: formatter(
    {
      switch: `--check --diff --color --no-color --fast --safe --preview --pyi -S|--skip-string-normalization
        -C|--skip-magic-trailing-comma -q|--quiet -v|--verbose`,
      value: "-l|--line-length -t|--target-version -W|--workers --required-version --line-ranges",
      text: "-c|--code --include --exclude --extend-exclude --force-exclude --stdin-filename",
      reads: "--config",
    },
    "--check --diff -c",
  ),
  isort: formatter(
    {
      switch: "-c|--check|--check-only --diff|--df -q|--quiet -v|--verbose --atomic --color --skip-gitignore",
      value: "--profile -l|-w|--line-length -m|--multi-line -p|--project",
      text: "-s|--skip --skip-glob --extend-skip",
      reads: "--settings-path|--settings-file|--sp",
    },
    "--check --diff",
  ),
  rustfmt: formatter(
    {
      switch: "--check -l|--files-with-diff -v|--verbose -q|--quiet",
      value: "--emit --edition --style-edition --color --config",
      reads: "--config-path",
    },
    "--check",
  ),
  gofmt: { ...walker({ switch: "-d -e -l -s -w", text: "-r" }, "-w"), syntax: "words" },
  "clang-format": {
    ...walker(
      {
        switch: "-i -n|--dry-run|-dry-run --Werror|-Werror --verbose --sort-includes --dump-config|-dump-config",
        value: "--style|-style --fallback-style|-fallback-style --lines|-lines --assume-filename",
        lists: "--files|-files",
      },
      "-i",
    ),
    syntax: "words",
    responseFiles: true,
  },
  mypy: {
    ...checker({
      switch: `--strict --ignore-missing-imports --check-untyped-defs --disallow-untyped-defs --disallow-any-generics
        --disallow-incomplete-defs --warn-unused-ignores --warn-return-any --warn-unreachable --warn-redundant-casts
        --implicit-optional --strict-optional --explicit-package-bases --namespace-packages --show-error-codes
        --hide-error-codes --show-column-numbers --show-error-context --error-summary --color-output --pretty
        --incremental --site-packages -v|--verbose`,
      value:
        "--python-version --platform --follow-imports --disable-error-code --enable-error-code -p|--package -m|--module",
      text: "--exclude -c|--command",
      reads: "--config-file",
      writes: "--cache-dir --junit-xml --html-report",
      runs: "--python-executable",
    }),
    negates: true,
    responseFiles: true,
  },
  pyright: checker({
    switch: "--outputjson --stats --verbose --warnings --skipunannotated --dependencies",
    value: "--level --pythonversion --pythonplatform",
    names: "-v|--venvpath",
    reads: "-p|--project",
    runs: "--pythonpath",
  }),
  flake8: checker({
    switch: "-v|--verbose -q|--quiet --count --isolated --show-source --statistics --exit-zero --disable-noqa",
    value: `--color --ignore --extend-ignore --select --extend-select --max-line-length --max-doc-length
      --max-complexity -j|--jobs`,
    text: "--exclude --extend-exclude --filename --format --per-file-ignores",
    reads: "--config --append-config",
    writes: "--output-file",
  }),
  pylint: checker({
    switch: "-E|--errors-only --exit-zero -v|--verbose",
    value: `-d|--disable -e|--enable -f|--output-format -j|--jobs -r|--reports -s|--score --fail-under --fail-on
      --max-line-length --recursive --py-version`,
    text: "--ignore --ignore-paths --ignore-patterns --msg-template",
    reads: "--rcfile",
    writes: "--output",
    runs: "--init-hook --load-plugins",
  }),
  shellcheck: checker({
    switch: "-a|--check-sourced -x|--external-sources --norc",
    optional: "-C|--color",
    value: "-i|--include -e|--exclude -f|--format -o|--enable -s|--shell -S|--severity",
    names: "-P|--source-path",
  }),
};
