// A list of timelines, by day. A timeline is one command or one tool call, from its start to its end.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Timeline } from "../../../core/audit/timeline.ts";
import { Badge } from "../components.tsx";
import { formatClock, formatDay, isoDate, oneLine } from "../format.ts";
import { Detail } from "../history/detail.tsx";
import { type Fold, idOf } from "../history/folding.ts";
import { headlineOf } from "../history/headline.ts";
import { useSteadyList } from "../history/steady.ts";
import { Icon } from "../icons.tsx";
import type { Home } from "../live.ts";

interface Shared {
  home: Home;
  refresh(): void;
}

const startOf = ([first]: Timeline) => first.at;

/** Keeps the second tap of a double tap from closing the row that the first has opened. */
function ignoreSecondTap(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

function Row({ fold, onUnfold, home, refresh }: Shared & { fold: Fold; onUnfold(): void }) {
  const [isOpen, setOpen] = useState(false);
  const [latest] = fold;
  const { title, by, status, tone, why } = headlineOf(latest, home);
  const repeats = fold.length > 1 && `${fold.length} times since ${formatClock(startOf(fold.at(-1) ?? latest))}`;
  return (
    <li class={`timeline-row ${tone} ${status || repeats ? "" : "timeline-brief"}`}>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a control already */}
        <summary onClick={ignoreSecondTap}>
          <span class={status ? "timeline-title" : "timeline-event"}>{oneLine(title)}</span>
          {status && <Badge tone={tone}>{status}</Badge>}
          <small>
            <time>{formatClock(startOf(latest))}</time>
            {by && ` · ${oneLine(by)}`}
            {repeats && <b> · {repeats}</b>}
          </small>
          {why && <span class="timeline-why">{oneLine(why)}</span>}
          {status && <Icon name="chevron" />}
        </summary>
        {isOpen && (
          <div class="timeline-detail">
            <Detail timeline={latest} home={home} refresh={refresh} />
            {repeats && (
              <button
                type="button"
                onClick={({ currentTarget }) => {
                  currentTarget.closest("details")?.querySelector("summary")?.focus({ preventScroll: true });
                  onUnfold();
                }}
              >
                List all {fold.length}
              </button>
            )}
          </div>
        )}
      </details>
    </li>
  );
}

/** Splits folds into runs of one day. After a step of the clock, a day can have two runs. */
function byDay(folds: Fold[]): { day: string; at: number; folds: Fold[] }[] {
  const days: ReturnType<typeof byDay> = [];
  for (const fold of folds) {
    const at = startOf(fold[0]);
    if (days.at(-1)?.day !== isoDate(at)) days.push({ day: isoDate(at), at, folds: [] });
    days.at(-1)?.folds.push(fold);
  }
  return days;
}

interface Props extends Shared {
  /** Newest first. */
  timelines: Timeline[];
  /** The most rows to show. */
  limit?: number;
  /** What to show while there are no rows. */
  children?: ComponentChildren;
}

export function Timelines({ timelines, limit, children, home, refresh }: Props) {
  const { element, folds, hasNews, showNews, unfold } = useSteadyList(timelines, home);

  function goToNews(): void {
    showNews();
    element.current?.focus({ preventScroll: true });
    element.current?.scrollIntoView();
  }

  return (
    <div class="timelines" ref={element} tabIndex={-1}>
      <div class="timelines-news" aria-live="polite">
        {hasNews && (
          <button type="button" class="primary" onClick={goToNews}>
            Show new
          </button>
        )}
      </div>
      {folds.length === 0 && children}
      {byDay(folds.slice(0, limit)).map(({ day, at, folds }) => (
        <div key={day}>
          <h3>{day === isoDate(home.now) ? "Today" : formatDay(at)}</h3>
          <ul class="card rows">
            {folds.map((fold) => (
              <Row key={idOf(fold[0])} fold={fold} onUnfold={() => unfold(fold)} home={home} refresh={refresh} />
            ))}
          </ul>
        </div>
      ))}
    </div>
  );
}
