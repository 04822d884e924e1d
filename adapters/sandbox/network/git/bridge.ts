// Git runs this inside the sandbox, as its credential helper and as its ssh: `node bridge.js URL ARGUMENTS...`.
// It hands its arguments and input to the keeper, which does the work outside, and it ends as that work ended.
import { Agent, request } from "node:http";

const [address = "", ...args] = process.argv.slice(2);
const url = new URL(address);
for (const arg of args) url.searchParams.append("arg", arg);

function finish(message: string, code: number): void {
  process.stderr.write(message, () => process.stdout.write("", () => process.exit(code)));
}

const fail = (error: Error) => finish(`Skillguard's sandbox lost its link to the remote: ${error.message}\n`, 255);

const headers = { "git-protocol": process.env.GIT_PROTOCOL ?? "" };
const call = request(url, { method: "POST", headers, agent: new Agent({ keepAlive: true }) }, (reply) => {
  const isRefused = reply.statusCode !== 200;
  reply.pipe(isRefused ? process.stderr : process.stdout, { end: false });
  reply.on("error", fail).on("end", () => {
    const { stderr = "", "exit-code": code = isRefused ? 255 : 0 } = reply.trailers;
    finish(Buffer.from(stderr, "base64").toString(), Number(code));
  });
}).on("error", fail);

// The remote speaks first, so the request must go before git has written anything.
call.flushHeaders();
process.stdin.pipe(call);
