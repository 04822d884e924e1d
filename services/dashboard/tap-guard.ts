// Keeps every control on the page from acting on a tap that was aimed at something else.
// It measures where the controls are on the screen, so it does not need to know why one has appeared or moved.

/** How long before a tap a person last looks at its target. */
const AIM_MS = 1000;
const CONTROLS = "button, input[type=checkbox]";

interface Point {
  x: number;
  y: number;
}

/** A place on the screen that a control has left within the last `AIM_MS`. */
interface Vacated {
  box: DOMRect;
  at: number;
  /** The control was in a dialog or the dock, so another control may have been lying still beneath it. */
  wasOnTop: boolean;
}

interface Tracked {
  box: DOMRect;
  meaning: string;
  isOnTop: boolean;
  appearedAt: number;
  changedMeaningAt: number;
  /** When it last ignored a tap because it had just changed. */
  missedAt: number;
  vacated: Vacated[];
}

/** A button that opens a drawer means the same whatever it says. */
const meaningOf = (control: Element) =>
  control.hasAttribute("aria-expanded")
    ? ""
    : `${control.getAttribute("aria-label") ?? control.textContent} ${control.getAttribute("aria-checked")}`;

const contains = ({ left, right, top, bottom }: DOMRect, { x, y }: Point) =>
  x >= left && x <= right && y >= top && y <= bottom;
const centreOf = ({ x, y, width, height }: DOMRect): Point => ({ x: x + width / 2, y: y + height / 2 });
const scrolledBy = ({ x, y, width, height }: DOMRect, by: Point) => new DOMRect(x - by.x, y - by.y, width, height);
const isSame = (a: DOMRect, b: DOMRect) =>
  (["left", "right", "top", "bottom"] as const).every((edge) => Math.abs(a[edge] - b[edge]) < 1);
const isRecent = (at: number) => performance.now() - at < AIM_MS;

/** Whether the control has been under this point, with its present meaning, for all of the last `AIM_MS`. */
const wasSteadyAt = ({ appearedAt, changedMeaningAt, vacated }: Tracked, point: Point) =>
  !isRecent(appearedAt) && !isRecent(changedMeaningAt) && vacated.every(({ box }) => contains(box, point));

/** Returns a function that gives how far the person has scrolled since it was last called. */
function scrollMeter(): () => Point {
  const read = () => {
    const { scrollHeight, clientWidth, clientHeight } = document.documentElement;
    return { x: scrollX, y: scrollY, size: `${scrollHeight} ${clientWidth} ${clientHeight}` };
  };
  let last = read();
  return () => {
    const before = last;
    last = read();
    // When the page or the window changes size, it is the browser that scrolls.
    return last.size === before.size ? { x: last.x - before.x, y: last.y - before.y } : { x: 0, y: 0 };
  };
}

/** Guards the page for as long as it is open. `onIgnored` is called for each tap that missed what it was aimed at. */
export function guardTaps(onIgnored: () => void): void {
  const scrolled = scrollMeter();
  let controls = new Map<Element, Tracked>();
  let vacated: Vacated[] = [];
  let nextMeasure: number | undefined;
  let navigatedAt = -Infinity;

  function vacate({ box, isOnTop }: Tracked): Vacated {
    const place = { box, at: performance.now(), wasOnTop: isOnTop };
    vacated.push(place);
    return place;
  }

  function track(control: Element, scroll: Point): Tracked {
    const now = performance.now();
    const seen = { box: control.getBoundingClientRect(), meaning: meaningOf(control) };
    const before = controls.get(control);
    if (!before) {
      const history = { appearedAt: now, changedMeaningAt: -Infinity, missedAt: -Infinity, vacated: [] };
      return { ...seen, ...history, isOnTop: control.closest("dialog, .dock") !== null };
    }
    // A control in the sticky header stays where it is, and any other follows the scroll.
    const hasMoved = !isSame(seen.box, before.box) && !isSame(seen.box, scrolledBy(before.box, scroll));
    return {
      ...before,
      ...seen,
      changedMeaningAt: seen.meaning === before.meaning ? before.changedMeaningAt : now,
      vacated: [...before.vacated.filter(({ at }) => isRecent(at)), ...(hasMoved ? [vacate(before)] : [])],
    };
  }

  function measure(): void {
    const scroll = scrolled();
    vacated = vacated.filter(({ at }) => isRecent(at));
    // A dialog and the dock do not scroll with the page.
    for (const place of vacated) if (!place.wasOnTop) place.box = scrolledBy(place.box, scroll);
    for (const [control, tracked] of controls) if (!control.isConnected) vacate(tracked);
    controls = new Map([...document.querySelectorAll(CONTROLS)].map((control) => [control, track(control, scroll)]));
    markUnready();
  }

  /** Dims the controls that would ignore a tap, and measures again until there are none. */
  function markUnready(): void {
    clearTimeout(nextMeasure);
    nextMeasure = undefined;
    for (const [control, tracked] of controls) {
      const isUnready = isMisaimed(tracked, centreOf(tracked.box)) || isRecent(tracked.missedAt);
      if (isUnready) nextMeasure ??= window.setTimeout(measure, AIM_MS / 10);
      if (isUnready === control.hasAttribute("aria-disabled")) continue;
      if (isUnready) control.setAttribute("aria-disabled", "true");
      else control.removeAttribute("aria-disabled");
    }
  }

  function isMisaimed(tracked: Tracked, point: Point): boolean {
    return !wasSteadyAt(tracked, point) || vacated.some(({ box, wasOnTop }) => wasOnTop && contains(box, point));
  }

  /** Whether a tap may act. The tap that follows a misaimed one is the third of a triple tap, with the same aim. */
  function admitsTap(tracked: Tracked, point: Point): boolean {
    if (isMisaimed(tracked, point)) tracked.missedAt = performance.now();
    return !isRecent(tracked.missedAt);
  }

  /** Whether a tap on something that is no control was aimed at one that has gone. A link or a field that was in sight takes its tap. */
  function cameTooLate(target: Element, point: Point): boolean {
    const takesTaps = target.closest("a, label") !== null;
    // Nobody aims at a control of the view that they have just left.
    const isSurprise = (at: number) => at > navigatedAt + AIM_MS;
    return vacated.some(
      ({ box, at, wasOnTop }) => contains(box, point) && (wasOnTop || (!takesTaps && isSurprise(at))),
    );
  }

  function onClick(event: MouseEvent): void {
    measure();
    const target = event.target as Element;
    const tracked = controls.get(target.closest(CONTROLS) ?? target);
    const point = { x: event.clientX, y: event.clientY };
    // A key goes to the control that has the focus, wherever that control has moved.
    const isByKey = event.detail === 0;

    const missesControl = (control: Tracked) =>
      isByKey ? isRecent(control.changedMeaningAt) : !admitsTap(control, point);
    const isIgnored = tracked ? missesControl(tracked) : !isByKey && cameTooLate(target, point);
    if (!isIgnored) return;
    event.preventDefault();
    event.stopPropagation();
    onIgnored();
  }

  const everything = { subtree: true, childList: true, characterData: true, attributes: true };
  new MutationObserver(measure).observe(document.body, everything);
  new ResizeObserver(measure).observe(document.body);
  addEventListener("hashchange", () => {
    navigatedAt = performance.now();
  });
  addEventListener("resize", measure);
  addEventListener("scroll", measure, { passive: true });
  addEventListener("click", onClick, { capture: true });
}
