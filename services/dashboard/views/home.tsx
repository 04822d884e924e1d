import type { ViewProps } from "../live.ts";
import { Devices } from "../panels/devices.tsx";
import { Evidence } from "../panels/evidence.tsx";
import { Glance } from "../panels/glance.tsx";
import { Live } from "../panels/live.tsx";
import { Modes } from "../panels/modes.tsx";

export const HomeView = (props: ViewProps) => (
  <>
    <Glance home={props.home} />
    <Devices home={props.home} />
    <Modes {...props} />
    <div class="columns">
      <Live {...props} />
      <Evidence home={props.home} />
    </div>
  </>
);
