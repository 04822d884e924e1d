// Real git servers on loopback, which demand a login.
import { execFileSync, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { folder } from "../support/files.ts";
import { listen, PATH } from "./network.ts";

export const GIT_ENV = { PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" };

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
    cwd,
    env: { ...GIT_ENV, HOME: "/nonexistent" },
    encoding: "utf8",
    stdio: "pipe",
  }).trim();

/** Makes a folder a repository with one commit, and returns the commit. */
export function commitIn(dir, content = "text") {
  writeFileSync(join(dir, "file"), content);
  git(dir, "init", "--initial-branch=main");
  git(dir, "add", "file");
  git(dir, "commit", "--message=First");
  return git(dir, "rev-parse", "HEAD");
}

/** A folder with the empty repositories app.git and other.git. */
export function repositories() {
  const root = folder();
  for (const name of ["app.git", "other.git"]) git(root, "init", "--bare", "--initial-branch=main", name);
  return { root, headOf: (name) => git(join(root, name), "for-each-ref", "--format=%(objectname)") };
}

/** Serves repositories with `git http-backend`, to the user me with the password s3cret. */
export function serveOverHttp(root) {
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    if (headers.authorization !== `Basic ${btoa("me:s3cret")}`)
      return void response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    const [PATH_INFO, QUERY_STRING = ""] = request.url.split("?");
    const cgi = { PATH_INFO, QUERY_STRING, REQUEST_METHOD: method, CONTENT_TYPE: headers["content-type"] };
    const backend = spawn("git", ["http-backend"], {
      env: { ...GIT_ENV, ...cgi, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: "me" },
    });
    request.pipe(backend.stdin).on("error", () => {});
    const output = Buffer.concat(await backend.stdout.toArray());
    const end = output.indexOf("\r\n\r\n");
    response.setHeader("content-type", /content-type: (.*)/i.exec(output.subarray(0, end))?.[1] ?? "text/plain");
    response.end(output.subarray(end + 4));
  });
  return listen(server);
}
