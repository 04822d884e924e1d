// Asks before something that should never happen by accident.
// The dialog is not modal, so that Freeze and Lock still take one tap while it is open.
import { useLayoutEffect, useRef } from "preact/hooks";
import { announce } from "./notice.tsx";
import { createSharedValue } from "./shared-value.ts";

/** A question that stayed open would leave the door one stray tap from opening. */
const OPEN_FOR_MS = 30_000;

interface Question {
  /** The button that was pressed. */
  opener: HTMLElement;
  /** What a yes would do, such as "Unlock front door". */
  label: string;
  consequence?: string;
  /** The end of the confirming button's text: "Yes, unlock". */
  yes: string;
  /** Whether what was asked about is still as it was. The home can change while a question is open. */
  isStillValid?(): boolean;
  onYes(): void;
}

const current = createSharedValue<(Question & { side: "top" | "bottom" }) | undefined>(undefined);

/** Opens the question in the other half of the screen from its button, so that no run of taps can answer it. */
export function ask(question: Question): void {
  const { y, height } = question.opener.getBoundingClientRect();
  current.set({ ...question, side: y + height / 2 < innerHeight / 2 ? "bottom" : "top" });
}

export const withdrawQuestion = () => current.set(undefined);

// Timers stop while a phone sleeps, so a question could otherwise be there on waking.
document.addEventListener("visibilitychange", withdrawQuestion);

function Dialog({
  opener,
  label,
  consequence,
  yes,
  isStillValid = () => true,
  onYes,
  side,
}: Question & { side: string }) {
  const cancel = useRef<HTMLButtonElement>(null);

  function close(): void {
    withdrawQuestion();
    opener.focus({ preventScroll: true });
  }

  function confirm(): void {
    close();
    if (isStillValid()) onYes();
    else announce("Nothing was done: the home has changed since you were asked.");
  }

  useLayoutEffect(() => {
    cancel.current?.focus({ preventScroll: true });
    const timer = setTimeout(() => {
      close();
      announce(`${label} was not confirmed, so nothing was done.`);
    }, OPEN_FOR_MS);
    return () => clearTimeout(timer);
  }, [onYes]);

  return (
    <dialog
      open
      role="alertdialog"
      aria-labelledby="question"
      aria-describedby={consequence && "consequence"}
      class={`card question ${side}`}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <h2 id="question">{label}?</h2>
      {consequence && <small id="consequence">{consequence}</small>}
      <div class="controls">
        <button type="button" ref={cancel} onClick={close}>
          Cancel
        </button>
        <button type="button" class="primary" onClick={confirm}>
          Yes, {yes}
        </button>
      </div>
    </dialog>
  );
}

export function OpenQuestion() {
  const question = current.use();
  return question ? <Dialog key={question.label} {...question} /> : null;
}
