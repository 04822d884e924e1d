// A package registry on loopback, with one small package each for npm, pip and Go.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { folder } from "../support/files.ts";

const WRITE_ZIP = `
import io, json, sys, zipfile
out = io.BytesIO()
with zipfile.ZipFile(out, "w") as archive:
    for name, text in json.load(sys.stdin).items():
        archive.writestr(name, text)
sys.stdout.buffer.write(out.getvalue())`;

const zipOf = (files) => execFileSync("python3", ["-c", WRITE_ZIP], { input: JSON.stringify(files) });
const tarballOf = (files) => execFileSync("tar", ["-cz", "-C", folder(files), "package"]);

function npmPages(url) {
  const manifest = { name: "greet", version: "1.0.0" };
  const versions = { "1.0.0": { ...manifest, dist: { tarball: `${url}/npm/greet.tgz` } } };
  return {
    "/npm/greet": JSON.stringify({ name: "greet", "dist-tags": { latest: "1.0.0" }, versions }),
    "/npm/greet.tgz": tarballOf({
      "package/package.json": manifest,
      "package/index.js": 'module.exports = (name) => "Hello, " + name;',
    }),
  };
}

function pipPages() {
  const wheel = "greet-1.0.0-py3-none-any.whl";
  return {
    "/pip/greet/": `<!DOCTYPE html><a href="${wheel}">${wheel}</a>`,
    [`/pip/greet/${wheel}`]: zipOf({
      "greet.py": "def greet(name):\n    return 'Hello, ' + name\n",
      "greet-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0.0\n",
      "greet-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "greet-1.0.0.dist-info/RECORD": "",
    }),
  };
}

function goPages() {
  const versions = "/go/example.test/greet/@v";
  const mod = "module example.test/greet\n";
  return {
    [`${versions}/list`]: "v1.0.0\n",
    [`${versions}/v1.0.0.info`]: '{"Version": "v1.0.0"}',
    [`${versions}/v1.0.0.mod`]: mod,
    [`${versions}/v1.0.0.zip`]: zipOf({
      "example.test/greet@v1.0.0/go.mod": mod,
      "example.test/greet@v1.0.0/greet.go":
        'package greet\n\nfunc To(name string) string { return "Hello, " + name }\n',
    }),
  };
}

/** Starts the registry. Returns the files of a home whose package managers use it, and call nothing else. */
export async function serveRegistry() {
  const pages = {};
  const server = createServer(({ url }, response) => {
    const type = url.endsWith("/") ? "text/html" : "application/octet-stream";
    response.writeHead(pages[url] ? 200 : 404, { "content-type": type }).end(pages[url]);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  Object.assign(pages, npmPages(url), pipPages(), goPages());

  return {
    ".npmrc": `registry=${url}/npm/\naudit=false\nfund=false\nupdate-notifier=false\n`,
    ".config/pip/pip.conf": `[global]\nindex-url = ${url}/pip/\nextra-index-url =\ndisable-pip-version-check = true\n`,
    ".config/go/env": `GOPROXY=${url}/go\nGOSUMDB=off\nGOTOOLCHAIN=local\n`,
    ".config/go/telemetry/mode": "off\n",
  };
}
