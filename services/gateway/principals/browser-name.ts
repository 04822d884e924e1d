// Names a browser from its User-Agent header. The name is made of fixed words, so no text of the header is ever shown.

/** Browsers also name the browsers that they descend from, so the first match wins. */
const BROWSERS: [name: string, mark: RegExp][] = [
  ["Edge", /Edg(A|iOS)?\//],
  ["Opera", /OP[RT]\//],
  ["Samsung Internet", /SamsungBrowser\//],
  ["Firefox", /(Firefox|FxiOS)\//],
  ["Chrome", /(Chrome|CriOS)\//],
  ["Safari", /Safari\//],
];

const SYSTEMS: [name: string, mark: RegExp][] = [
  ["iPhone", /iPhone/],
  ["iPad", /iPad/],
  ["Android", /Android/],
  ["ChromeOS", /CrOS/],
  ["Windows", /Windows/],
  ["Mac", /Macintosh/],
  ["Linux", /Linux/],
];

/** Returns a name such as "Safari on iPhone", or undefined if the header says nothing that is known here. */
export function browserName(userAgent = ""): string | undefined {
  const [browser, system] = [BROWSERS, SYSTEMS].map((table) => table.find(([, mark]) => mark.test(userAgent))?.[0]);
  return system ? `${browser ?? "A browser"} on ${system}` : browser;
}
