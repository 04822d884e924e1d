// A form field for a value of a declared type: a fact, or an argument of a generic device's verb.
import type { Json } from "../../core/base/json.ts";
import { Field } from "./components.tsx";

export interface ValueType {
  type: string;
  values?: string[];
  min?: number;
  max?: number;
  optional?: boolean;
}

export function ValueField({ name, label, declared }: { name: string; label: string; declared: ValueType }) {
  const { type, values, min, max, optional } = declared;
  const choices = type === "boolean" ? ["yes", "no"] : type === "string" && values;
  const range = min !== undefined && max !== undefined ? `${min} to ${max}` : undefined;
  return (
    <Field label={type === "list" ? `${label}, separated by commas` : label}>
      {choices ? (
        <select name={name} required={!optional}>
          {["", ...choices].map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : type === "number" ? (
        <input name={name} type="number" step="any" min={min} max={max} placeholder={range} required={!optional} />
      ) : (
        <input name={name} placeholder={values?.join(", ")} required={!optional && type !== "list"} />
      )}
    </Field>
  );
}

/** Reads a `ValueField`. The result is undefined if an optional field was left empty. */
export function valueIn(form: HTMLFormElement, name: string, { type, optional }: ValueType): Json | undefined {
  const text = String(new FormData(form).get(name)).trim();
  if (text === "" && optional) return undefined;
  if (type === "list") return text.split(",").flatMap((item) => item.trim() || []);
  if (type === "boolean") return text === "yes";
  return type === "number" ? Number(text) : text;
}
