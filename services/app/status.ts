import type { Clock } from "../../core/ports/clock.ts";
import type { Store } from "../../core/ports/store.ts";
import type { Output } from "../../core/protocol/operations/index.ts";
import type { Http } from "../http/index.ts";
import type { Mesh } from "../mesh/index.ts";
import { VERSION } from "../system/installation.ts";
import type { LocalAdapters } from "./local-adapters.ts";

type Status = Output<"status">;

interface Deps {
  /** Whether every part has been started. */
  started: boolean;
  clock: Pick<Clock, "synchronised">;
  store: Pick<Store, "writeFailure">;
  mesh: Pick<Mesh, "url" | "version" | "mailboxes">;
  http: Pick<Http, "url">;
  adapters: Pick<LocalAdapters, "statuses">;
  gateway: {
    isFrozen(): boolean;
    whyFrozen(): string | undefined;
    isObserving(): boolean;
    remoteAdapters(): Status["parts"];
  };
}

/** Answers the `status` operation. Remote adapters are listed, but only local parts decide whether the home is ready. */
export function statusOf({ started, clock, store, mesh, http, adapters, gateway }: Deps): Status {
  const storeFault = store.writeFailure();
  const localParts = [
    { name: "gateway", ready: started, detail: gateway.whyFrozen() },
    { name: "store", ready: storeFault === undefined, detail: storeFault },
    { name: "mesh", ready: mesh.mailboxes.isReachable(), detail: `nats-server ${mesh.version}` },
    ...adapters.statuses(),
  ];
  return {
    ready: localParts.every((part) => part.ready),
    version: VERSION,
    frozen: gateway.isFrozen(),
    observing: gateway.isObserving(),
    clock_synchronised: clock.synchronised(),
    mesh_url: mesh.url,
    http_url: http.url,
    parts: [...localParts, ...gateway.remoteAdapters()],
  };
}
