import type { AgentAccess } from "../access.ts";
import { escapeText } from "../format.ts";

type Ability = AgentAccess["without_lease"][number];

function Term({ term: { kind, text, say, rule } }: { term: Ability["terms"][number] }) {
  return (
    <li class="access-term" data-kind={kind}>
      {escapeText(text)}
      {rule && <small>House-wide rule: {rule}</small>}
      {say && (
        <small>
          {kind === "approval" ? "When held" : "When blocked"}: <q>{escapeText(say)}</q>
        </small>
      )}
    </li>
  );
}

/** Lists what an agent may do, each with its terms, in the gateway's words. */
export function Abilities({ abilities, blocked = [] }: { abilities: Ability[]; blocked?: string[] }) {
  return (
    <>
      {abilities.map(({ actions, what, terms }) => (
        <div key={actions.join()} class="access-ability">
          {what.map((phrase) => (
            <p key={phrase}>{escapeText(phrase)}</p>
          ))}
          {terms.length > 0 && (
            <ul>
              {terms.map((term, index) => (
                <Term key={`${index} ${term.text}`} term={term} />
              ))}
            </ul>
          )}
        </div>
      ))}
      {blocked.map((sentence) => (
        <p key={sentence} class="callout wait">
          {escapeText(sentence)}.
        </p>
      ))}
    </>
  );
}
