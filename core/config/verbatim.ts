// YAML reads 0101 as the number 101 and 1.10 as 1.1. These are the places in a config where a device wants the text.

/** Payloads, readings and the state of an entity, which are always text on the wire. */
const TEXT =
  /(^|\/)(devices|sensors)\/[^/]+\/((commands|states|availability|query)\/[^/]+|true_when|false_when|verbs\/[^/]+\/(payload|until\/state))$/;
/** A generic device's fields and attributes, which are often true numbers. */
const FIELD = /(^|\/)devices\/[^/]+\/verbs\/[^/]+\/(data|until)\//;
/** Digits that make a code and not a quantity: they start with a zero, or are too many for a number to hold. */
const CODE = /^(0\d+|\d{16,})$/;

/**
 * Says whether an unquoted value must be kept as it was written. `keys` is its path in a config, or in an adapter's
 * section.
 */
export function isVerbatim(keys: string[], written: string): boolean {
  const path = keys.join("/");
  return TEXT.test(path) || (FIELD.test(path) && CODE.test(written));
}
