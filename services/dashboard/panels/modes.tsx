// The facts that whoever is signed in may report, such as vacation mode.
import { equal, type Json } from "../../../core/base/json.ts";
import { useAttempt } from "../attempt.tsx";
import { reportFact } from "../commands.ts";
import { Panel } from "../components.tsx";
import { title } from "../format.ts";
import { live, type ViewProps } from "../live.ts";
import { type Fact, factName, valueName } from "../names.ts";
import { ask } from "../question.tsx";
import { ValueField, valueIn } from "../value-field.tsx";

/** A fact with more values than this gets a menu. */
const MOST_BUTTONS = 5;

const presentValueOf = ({ fact }: Fact) => live.get().home?.facts.find((each) => each.fact === fact)?.value;

function Mode({ fact, home, refresh }: ViewProps & { fact: Fact }) {
  const { attempt, isUnderWay, failureList } = useAttempt(refresh);
  const name = factName(home, fact.fact);
  const labelFor = (value: Json) => `Set ${name} to ${valueName(fact, value)}`;
  const choices: Json[] | undefined = { boolean: [false, true], string: fact.values }[fact.type];

  function set(value: Json, opener: HTMLElement): void {
    const label = labelFor(value);
    const report = () => attempt(label, () => reportFact(fact.fact, value));
    // Ending a lockdown or a vacation permits more, as a thaw does.
    const endsMode = equal(value, fact.initial) && !equal(value, fact.value);
    // A yes must not end a stricter mode that has been set while the question was open.
    const isStillValid = () => equal(presentValueOf(fact), fact.value);
    const consequence = "Rules that depend on it change at once.";
    if (endsMode) ask({ opener, label, consequence, yes: "set it", isStillValid, onYes: report });
    else report();
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    set(valueIn(form, "value", fact) ?? null, event.submitter ?? form);
  }

  return (
    <li class="card mode">
      {choices && choices.length <= MOST_BUTTONS ? (
        <div class="line">
          <strong>{name}</strong>
          <div class="segments">
            {choices.map((value) => (
              <button
                key={String(value)}
                type="button"
                aria-label={labelFor(value)}
                aria-pressed={value === fact.value}
                aria-busy={isUnderWay(labelFor(value))}
                onClick={({ currentTarget }) => set(value, currentTarget)}
              >
                {title(valueName(fact, value))}
              </button>
            ))}
          </div>
        </div>
      ) : (
        <form class="setting" onSubmit={submit}>
          <ValueField name="value" label={`${name} (now: ${valueName(fact, fact.value)})`} declared={fact} />
          <button type="submit" aria-label={`Set ${name}`}>
            Set
          </button>
        </form>
      )}
      {failureList}
    </li>
  );
}

export function Modes(props: ViewProps) {
  const { facts, me, isOwner } = props.home;
  const settable = facts.filter(({ sources }) => isOwner && sources?.includes(me.id));
  if (settable.length === 0) return null;
  return (
    <Panel name="Modes">
      <ul class="modes">
        {settable.map((fact) => (
          <Mode key={fact.fact} fact={fact} {...props} />
        ))}
      </ul>
    </Panel>
  );
}
