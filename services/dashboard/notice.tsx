// A short message about a tap. It lies over the page's title, so that it neither moves nor hides a control.
import { useEffect } from "preact/hooks";
import { escapeText } from "./format.ts";
import { createSharedValue } from "./shared-value.ts";

const SHOWN_FOR_MS = 6000;

const current = createSharedValue<{ text: string; at: number } | undefined>(undefined);

/** Shows a notice for a few seconds. */
export const announce = (text: string) => current.set({ text, at: performance.now() });

export function Notice() {
  const notice = current.use();
  useEffect(() => {
    const timer = setTimeout(() => current.set(undefined), SHOWN_FOR_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  // The key makes a screen reader say a repeated message again.
  return (
    <div class="notice" aria-live="assertive">
      {notice && <p key={notice.at}>{escapeText(notice.text)}</p>}
    </div>
  );
}
