import { digestOf } from "../base/digest.ts";
import { SkillguardError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { unknownNameMessage } from "../base/text.ts";
import { parseSource } from "../input/document.ts";
import { FileError } from "../input/issues.ts";
import { checkConfig } from "./check.ts";
import { checkAdapter } from "./check-adapter.ts";
import { type Config, resolveConfig } from "./resolve.ts";
import { AdapterConfig, ConfigFile } from "./schema.ts";
import { isVerbatim } from "./verbatim.ts";

export function loadConfig(text: string, fileName: string): Config {
  const source = parseSource(text, fileName, isVerbatim);
  const file = source.as(ConfigFile);
  const flaws = checkConfig(file);
  if (flaws.length > 0) throw new FileError(flaws.map(source.locate));
  return resolveConfig(file, digestOf(source.value));
}

/** One adapter's section, from a file that holds just that or from a whole config. */
export function loadAdapterConfig(text: string, fileName: string, id: string): AdapterConfig {
  const source = parseSource(text, fileName, isVerbatim);
  if (isObject(source.value) && "adapters" in source.value) {
    const { adapters } = loadConfig(text, fileName);
    const found = adapters.get(id);
    if (!found)
      throw new SkillguardError("invalid", `${fileName}: ${unknownNameMessage("adapter", id, adapters.keys())}`);
    return found;
  }
  const adapter = source.as(AdapterConfig);
  const flaws = checkAdapter(adapter, []);
  if (flaws.length > 0) throw new FileError(flaws.map(source.locate));
  return adapter;
}
