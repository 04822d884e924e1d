// The dashboard: a page over the same operations that every other client uses.
// It runs in a browser, so it imports only types from core, and the parts of core/base that need no Node module.
import { render } from "preact";
import { saveLoginKey, signOut } from "./api.ts";
import { useAttempt } from "./attempt.tsx";
import { escapeText, title } from "./format.ts";
import { Icon } from "./icons.tsx";
import { type Home, useLive } from "./live.ts";
import { announce, Notice } from "./notice.tsx";
import { Approvals } from "./panels/approvals.tsx";
import { FreezeSwitch } from "./panels/freeze.tsx";
import { OpenQuestion } from "./question.tsx";
import { linkTo, useRoute, VIEW_NAMES } from "./route.ts";
import { guardTaps } from "./tap-guard.ts";
import { AccessView } from "./views/access.tsx";
import { DigestView } from "./views/digest.tsx";
import { HistoryView } from "./views/history.tsx";
import { HomeView } from "./views/home.tsx";

const VIEWS = { home: HomeView, history: HistoryView, access: AccessView, digest: DigestView };

function warningsAbout(home: Home | undefined, isReachable: boolean): string[] {
  if (!isReachable) return ["The gateway cannot be reached. What you see may be out of date."];
  const { frozen, observing, clock_synchronised = true, parts = [] } = home?.status ?? {};
  return [
    frozen && "The home is frozen. Only owners can send commands.",
    observing && "Observe mode: tool calls are recorded, and none is blocked.",
    !clock_synchronised && "The gateway's clock has not synchronised, so older leases wait.",
    ...parts.map(
      ({ name, ready, detail }) => !ready && escapeText(`The ${name} is not ready${detail ? ` (${detail})` : ""}.`),
    ),
  ].filter((warning) => typeof warning === "string");
}

function App() {
  const { home, feed, isReachable, refresh: reread } = useLive();
  const refresh = () => void reread();
  const attempts = useAttempt(refresh);
  const { view } = useRoute();
  const View = VIEWS[view];
  return (
    <>
      <header class="bar">
        <h1>
          <img src="icon.svg" alt="" width="26" height="26" />
          Skillguard
        </h1>
        <nav>
          {VIEW_NAMES.map((name) => (
            <a key={name} href={linkTo(name)} aria-current={name === view ? "page" : undefined}>
              <Icon name={name} />
              {title(name)}
            </a>
          ))}
        </nav>
        {home?.isOwner && <FreezeSwitch isFrozen={home.frozen} attempts={attempts} />}
        <Notice />
      </header>
      <main class={isReachable ? "sections" : "sections stale"}>
        <div role="status" class="stack">
          {warningsAbout(home, isReachable).map((warning) => (
            <p key={warning} class="warning">
              {warning}
            </p>
          ))}
        </div>
        {attempts.failureList}
        {home && <Approvals home={home} refresh={refresh} />}
        {home && <View home={home} feed={feed} refresh={refresh} />}
      </main>
      <footer>
        <small>{home && `Signed in as ${home.me.id}. Skillguard ${home.status.version}`}</small>
        <button type="button" onClick={() => attempts.attempt("Sign out", () => signOut().then(() => ({})))}>
          Sign out
        </button>
      </footer>
      <OpenQuestion />
    </>
  );
}

saveLoginKey();
guardTaps(() => announce("Tap ignored: the page just changed. Look, and tap again."));
render(<App />, document.body);
