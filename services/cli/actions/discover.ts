import { Document, isMap, visit } from "yaml";
import type { Home } from "../../home/layout.ts";
import { type DiscoverOptions, discoverNew } from "../../tools/discover.ts";
import type { Answer } from "../output.ts";

const NOTHING_NEW =
  "# Nothing new was found. Zigbee2MQTT must be running on this broker, under the topic zigbee2mqtt_topic.";

export async function discover(home: Home, options: DiscoverOptions): Promise<Answer> {
  const { additions, count } = await discoverNew(home, options);
  return { json: additions, lines: count === 0 ? [NOTHING_NEW] : asYaml(additions) };
}

/** Writes each entry on one line, as the manual does. A device with verbs of its own takes several. */
function asYaml(additions: object): string[] {
  const document = new Document(additions);
  visit(document, {
    Map(_, map) {
      const isEntry = map.has("driver")
        ? !isMap(map.get("verbs"))
        : ["url", "service", "sources"].some((key) => map.has(key));
      map.flow = isEntry;
    },
  });
  const heading = "# Merge what you want into skillguard.yaml. A device does nothing until a Skill covers it.";
  return [heading, ...document.toString({ lineWidth: 0 }).trimEnd().split("\n")];
}
