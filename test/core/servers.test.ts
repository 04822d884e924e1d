import { expect, test } from "vitest";
import { coversHost, hostOf, isLoopback, isPublic } from "../../core/base/servers.ts";

test.each([
  ["https://API.Example.com/v1?x=1", "api.example.com"],
  ["https://example.com:443/", "example.com"],
  ["https://example.com.:8443/", "example.com:8443"],
  ["https://example.com@evil.example/", "evil.example"],
  ["ssh://git@example.com:2222/team/app.git", "example.com:2222"],
  ["git@example.com:team/app.git", "example.com"],
  ["nas.lan:8080", "nas.lan:8080"],
  ["nas.lan:8080/files", "nas.lan:8080"],
  ["http://0x7f.1/", "127.0.0.1"],
  ["http://[::1]:3000/", "[::1]:3000"],
  ["https://*.example.com/", undefined],
  ["https://<unknown>/", undefined],
  ["file:///etc/passwd", undefined],
  ["/srv/app.git", undefined],
  ["an unknown server", undefined],
])("the host in %s is %s", (target, host) => expect(hostOf(target)).toBe(host));

test.each([
  ["example.com", "example.com:8443", true],
  ["example.com", "api.example.com", false],
  ["*.example.com", "a.b.example.com", true],
  ["*.example.com", "example.com", false],
  ["*.example.com", "badexample.com", false],
  ["nas.lan:8080", "nas.lan:8080", true],
  ["nas.lan:8080", "nas.lan", false],
  ["nas.lan:443", "nas.lan", true],
  ["[::1]", "[::1]:80", true],
])("whether %s covers %s is %s", (pattern, host, covers) => expect(coversHost(pattern, host)).toBe(covers));

test.each(["localhost:3000", "app.localhost", "127.0.0.2", "0.0.0.0:8000", "[::1]:80", "::1", "::ffff:127.0.0.1"])(
  "%s is the machine itself",
  (host) => expect([isLoopback(host), isPublic(host)]).toEqual([true, false]),
);

test.each(["192.168.1.40", "10.0.0.1:80", "169.254.0.9", "100.64.0.2", "fd7a:115c::1", "nas", "pi.tail1.ts.net"])(
  "%s is on a private network",
  (host) => expect([isLoopback(host), isPublic(host)]).toEqual([false, false]),
);

test.each(["example.com", "localhost.example.com:8443", "93.184.216.34", "[2606:2800:220:1::1]:443"])(
  "%s is public",
  (host) => expect([isLoopback(host), isPublic(host)]).toEqual([false, true]),
);
