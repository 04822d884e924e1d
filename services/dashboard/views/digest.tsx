// The digest: what needs attention, what each agent did and what was stopped. The gateway writes every sentence.
import type { ComponentChildren } from "preact";
import { MINUTE } from "../../../core/base/time.ts";
import type { Digest, DigestItem } from "../../../core/protocol/operations/digest.ts";
import { call } from "../api.ts";
import { Panel, ReadError, Rows, type Tone } from "../components.tsx";
import { escapeText, isoDate } from "../format.ts";
import { Icon, type IconName } from "../icons.tsx";
import type { Home, ViewProps } from "../live.ts";
import { senderLabel } from "../names.ts";
import { useRead } from "../read.ts";
import { linkTo, setQuery, useRoute } from "../route.ts";

const PERIODS = [
  { since: undefined, name: "24 hours" },
  { since: "7d", name: "7 days" },
  { since: "30d", name: "30 days" },
];

/** The kinds of item about the present that are dealt with under Access. The others are dealt with under Home. */
const ABOUT_ACCESS = ["suspended", "broken_skill", "lease_ending"];

/** Where an item leads: to its rows in the history or, if it is about the present, to the view that can change it. */
function linkFor({ kind, agent, device, first_at, last_at }: DigestItem, { since, until }: Digest): string {
  if (first_at === undefined && kind !== "more") return linkTo(ABOUT_ACCESS.includes(kind) ? "access" : "home");
  return linkTo("history", { agent, device, from: isoDate(first_at ?? since), to: isoDate(last_at ?? until) });
}

function Entry(props: { href: string; icon?: IconName; tone?: Tone; detail?: string; children: ComponentChildren }) {
  return (
    <li>
      <a class={`digest-entry ${props.tone ?? "quiet"}`} href={props.href}>
        {props.icon && <Icon name={props.icon} />}
        <div>
          {props.children}
          {props.detail && <small>{props.detail}</small>}
        </div>
        <Icon name="chevron" />
      </a>
    </li>
  );
}

function entriesOf(items: DigestItem[], digest: Digest, look?: { icon: IconName; tone: Tone }) {
  return items.map((item) => (
    <Entry key={item.text} href={linkFor(item, digest)} detail={item.when} {...(item.kind === "more" ? {} : look)}>
      {escapeText(item.text)}
    </Entry>
  ));
}

function Agents({ digest }: { digest: Digest }) {
  if (digest.agents.length === 0) return <p class="card empty">No agent did anything.</p>;
  const days = { from: isoDate(digest.since), to: isoDate(digest.until) };
  return (
    <div class="stack">
      {digest.agents.map(({ id, summary, did }) => (
        <ul key={id} class="card rows">
          <Entry href={linkTo("history", { agent: id, ...days })} icon="person" tone="good" detail={summary}>
            <strong>{senderLabel(id)}</strong>
          </Entry>
          {entriesOf(did, digest)}
        </ul>
      ))}
    </div>
  );
}

/** A digest takes a scan of the audit trail. So it is read again only every five minutes, and when one of these changes. */
function refreshKeyOf({ now, frozen, holds, status, devices }: Home): string {
  const doors = devices.filter(({ kind }) => kind === "lock").map(({ state }) => state);
  return JSON.stringify([Math.floor(now / (5 * MINUTE)), frozen, holds.length, status.suspended, doors]);
}

export function DigestView({ home }: ViewProps) {
  const { since, until } = useRoute().query;
  const reading = useRead((signal) => call("digest", { since, until }, signal), [since, until], refreshKeyOf(home));
  const digest = reading.value;

  return (
    <div class="digest sections">
      <div class="stack">
        <fieldset class="segments" aria-label="Period">
          {PERIODS.map((period) => (
            <button
              key={period.name}
              type="button"
              aria-pressed={period.since === since && !until}
              onClick={() => setQuery({ since: period.since, until: undefined })}
            >
              {period.name}
            </button>
          ))}
        </fieldset>
        <small role="status">{digest?.period ?? (!reading.error && "Reading the audit trail…")}</small>
        <ReadError what="the digest" reading={reading} />
      </div>
      {digest && (
        <>
          <Panel name="Needs attention">
            <Rows empty="Nothing needs attention.">
              {entriesOf(digest.attention, digest, { icon: "warning", tone: "wait" })}
            </Rows>
          </Panel>
          <Panel name="What agents did">
            <Agents digest={digest} />
          </Panel>
          <Panel name="What was stopped">
            <Rows empty="Nothing was stopped.">
              {entriesOf(digest.stopped, digest, { icon: "minus", tone: "bad" })}
            </Rows>
          </Panel>
        </>
      )}
    </div>
  );
}
