import type { ViewProps } from "../live.ts";
import { Devices } from "../panels/devices.tsx";
import { Evidence } from "../panels/evidence.tsx";
import { Live } from "../panels/live.tsx";

export const HomeView = (props: ViewProps) => (
  <>
    <Devices {...props} />
    <div class="columns">
      <Live {...props} />
      <Evidence home={props.home} />
    </div>
  </>
);
