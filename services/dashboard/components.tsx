// The small pieces that every panel is made of.
import type { ComponentChildren } from "preact";
import { escapeText } from "./format.ts";
import type { Reading } from "./read.ts";

/** What a colour means. Each is also a class, which sets `--tone` for what is inside it. */
export type Tone = "good" | "bad" | "wait" | "quiet";

export function Panel({
  name,
  aside,
  children,
}: {
  name: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section aria-label={name}>
      <header>
        <h2>{name}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export const Badge = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

/** A card with a row for each item. */
export function Rows({ empty, children }: { empty: string; children: ComponentChildren[] }) {
  return children.length > 0 ? <ul class="card rows">{children}</ul> : <p class="card empty">{empty}</p>;
}

export function Pairs({ pairs }: { pairs: [string, string][] }) {
  if (pairs.length === 0) return null;
  return (
    <dl class="pairs">
      {pairs.map(([term, text]) => (
        <div key={term + text}>
          <dt>{escapeText(term)}</dt>
          <dd>{escapeText(text)}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A form field with its label above it. Put several in an element with the class `fields`. */
export const Field = ({ label, children }: { label: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children
  <label class="field">
    <span>{label}</span>
    {children}
  </label>
);

/** Says why a `useRead` failed, and offers to read again. It shows nothing while all is well. */
export function ReadError({ what, reading }: { what: string; reading: Reading<unknown> }) {
  if (!reading.error) return null;
  return (
    <div role="alert" class="callout bad line">
      <p>
        Could not read {what}. {escapeText(reading.error)}
      </p>
      <button type="button" onClick={reading.again}>
        Try again
      </button>
    </div>
  );
}
