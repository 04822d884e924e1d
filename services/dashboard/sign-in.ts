// The script of the sign-in page. A link opens in the browser and never in an installed app, so there it must be pasted.
import { followLink, loginHeader, takeLinkFailure } from "./login.ts";

const TIMEOUT_MS = 8000;

function complain(text: string): void {
  document.querySelector("[role=alert]")?.replaceChildren(text);
}

/** Leaves for the dashboard if the browser is signed in after all, as it is once another tab has followed a link. */
async function leaveIfSignedIn(): Promise<void> {
  const request = { method: "POST", headers: loginHeader(), body: "{}", signal: AbortSignal.timeout(TIMEOUT_MS) };
  const response = await fetch("v1/hello", request).catch(() => undefined);
  if (!response?.ok) return;
  history.replaceState(null, "", `./${location.hash}`);
  location.reload();
}

document.querySelector("form")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const pasted = document.querySelector("input")?.value.trim() ?? "";
  const [, code] = /(?:^|[?&]code=)([\w-]{20,})(?:$|[&#\s])/.exec(pasted) ?? [];
  if (code) followLink(code);
  else complain("That is not a sign-in link. Paste the whole link that skillguard dashboard shows.");
});

if (takeLinkFailure()) complain("That link has been used, or has expired. Ask for a new one.");
addEventListener("storage", () => void leaveIfSignedIn());
void leaveIfSignedIn();
