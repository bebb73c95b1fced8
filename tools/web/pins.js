// The fields for the --input-shape and --input-value options that the program asks for.

// An option and its word, which may be in a shell's single quotes.
const OPTION = /--input-(shape|value) ((?:'[^']*'|\\'|[\w+./:,@=-])+)/g;

/**
 * Adds a field for each option in the help that has none yet, and returns whether any is new.
 * @param {HTMLElement} fields
 * @param {string} help
 */
export function addPinFields(fields, help) {
  const before = fields.childElementCount;
  for (const [, kind, word = ""] of help.matchAll(OPTION)) {
    const pin = word.replace(/'([^']*)'|\\(')/g, "$1$2");
    // An input's name may hold colons too.
    const [, name, example = ""] = pin.match(/^(.+):([^:]+)$/s) ?? [];
    const option = `--input-${kind}=${name}:`;
    if (!name || Array.from(fields.querySelectorAll("input")).some((each) => each.name === option)) continue;
    const label = fields.appendChild(document.createElement("label"));
    const input = Object.assign(document.createElement("input"), { type: "text", name: option, value: example });
    label.append(`The ${kind} of ${name} `, input);
  }
  return fields.childElementCount > before;
}

/** @param {string} error What the program said about one of these options. */
export function inWordsOfFields(error) {
  return error.replace(/(?<=^|: )'?--input-(shape|value)'?/g, "the $1 that you entered");
}

/** @param {HTMLElement} fields */
export function pinOptions(fields) {
  return Array.from(fields.querySelectorAll("input"))
    .filter((input) => input.value.trim())
    .map((input) => input.name + input.value.match(/[^\s,[\]()]+/g)?.join(","));
}
