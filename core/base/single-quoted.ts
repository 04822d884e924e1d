// This is apart from text.ts, which loads a package that the hooks and the runner must start without.

/** Puts a word in a shell's single quotes. */
export const singleQuoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
