import { describeActions } from "../../../core/base/action-words.ts";
import { type Access, deviceNames } from "../access.ts";
import { Badge, Panel, Rows } from "../components.tsx";
import { escapeText } from "../format.ts";
import type { Home } from "../live.ts";

function Problems({ name, problems }: { name: string; problems: string[] }) {
  return (
    <div class="callout bad access-note">
      <strong>It no longer fits the config, so its actions are blocked.</strong>
      {problems.map((problem) => (
        <p key={problem}>{escapeText(problem)}</p>
      ))}
      <p>
        Mend the config and reload it, or run <code>skillguard skill remove {name}</code>
      </p>
    </div>
  );
}

export function Skills({ home, access }: { home: Home; access?: Access }) {
  const names = deviceNames(home, access);
  const routinesOf = (name: string) => access?.skills.find((skill) => skill.name === name)?.routines ?? [];
  return (
    <Panel name="Skills">
      <Rows empty="No Skill is installed, so every action is blocked. Add one with: skillguard skill add">
        {home.skills.map(({ name, actions, state, problems }) => (
          <li key={name}>
            <div class="line">
              <strong>{name}</strong>
              {problems.length > 0 ? <Badge tone="bad">broken</Badge> : state && <Badge tone="good">now {state}</Badge>}
            </div>
            <small>{escapeText(describeActions(actions, names))}</small>
            {routinesOf(name).length > 0 && (
              <div class="callout quiet access-note">
                <strong>By itself</strong>
                {routinesOf(name).map((routine) => (
                  <p key={routine}>{escapeText(routine)}</p>
                ))}
              </div>
            )}
            {problems.length > 0 && <Problems name={name} problems={problems} />}
          </li>
        ))}
      </Rows>
    </Panel>
  );
}
