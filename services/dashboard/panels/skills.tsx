import { Badge, Failures, Panel, Rows } from "../components.tsx";
import type { Home } from "../live.ts";

export function Skills({ home }: { home: Home }) {
  return (
    <Panel name="Skills">
      <Rows empty="No Skill is installed, so every action is blocked.">
        {home.skills.map(({ name, actions, states, state, problems }) => (
          <li key={name}>
            <strong>{name}</strong>
            <small>{actions.join("  ")}</small>
            <div class="states">
              {states.map((candidate) =>
                candidate === state ? (
                  <Badge key={candidate} tone="good">
                    now {candidate}
                  </Badge>
                ) : (
                  <Badge key={candidate} tone="quiet">
                    {candidate}
                  </Badge>
                ),
              )}
            </div>
            <Failures failed={problems.map((reason) => ({ id: "blocked", reason }))} />
          </li>
        ))}
      </Rows>
    </Panel>
  );
}
