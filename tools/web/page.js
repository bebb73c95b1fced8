import { filesByName, filesDroppedIn } from "./dropped.js";
import { addPinFields, inWordsOfFields, pinOptions } from "./pins.js";
import { makeRowsChoose, readReport, showPicturesOf } from "./report.js";
import { runTool, Superseded, stopTool } from "./tool.js";

/**
 * The part of docs/report.schema.json that the page reads.
 * @typedef {object} Model
 * @property {"clean" | "fixed" | "faulty" | "failed"} status
 * @property {string | null} error
 * @property {number} resize_nodes
 * @property {object[]} other_nodes
 * @property {boolean} ties_shape
 * @property {{ rule: string, message: string, help: string | null, fixed: boolean, severity: string }[]} findings
 * @property {Backend[]} survey
 *
 * @typedef {{ target: string, title: string, verdict: string, wrong: number }} Backend
 */

// The result is held in memory, twice for a moment. External data is not.
const LARGEST_MODEL = 2 ** 30;
const TOO_LARGE = "is too large for a browser tab. The command line takes a model of any size.";

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

// The first speaks of the model as it was dropped, and the second of a repair.
const verdictLine = element("verdict", HTMLElement);
const outcomeLine = element("outcome", HTMLElement);
const picker = element("files", HTMLInputElement);
const form = element("form", HTMLFormElement);
const target = element("target", HTMLSelectElement);
const unsafe = element("unsafe", HTMLInputElement);
const pins = element("pins", HTMLElement);
const pinFields = element("pin-fields", HTMLElement);
const download = element("download", HTMLAnchorElement);
const pictures = element("pictures", HTMLElement);
const details = element("details", HTMLElement);
const backends = element("backends", HTMLElement);

/** @type {Map<string, Blob>} */
let files = new Map();
let model = "";
// The profiles that were dropped, by the names of their files. They stay for later models.
/** @type {Map<string, Blob>} */
const profiles = new Map();
let awaitsData = false;
// The plain name of each target.
/** @type {Map<string, string>} */
let titles = new Map();

/**
 * @param {HTMLElement} line
 * @param {string} text
 * @param {"busy" | "good" | "fair" | "bad" | ""} [mood]
 */
function say(line, text, mood = "") {
  line.textContent = text;
  line.className = mood;
  line.previousElementSibling?.toggleAttribute("hidden", mood !== "busy");
  line.previousElementSibling?.removeAttribute("value");
}

// What was made for other choices must not pass for the result of these.
function withdrawRepair() {
  URL.revokeObjectURL(download.href);
  download.hidden = true;
  say(outcomeLine, "");
  details.replaceChildren();
  backends.hidden = false;
}

/**
 * Runs the program on the model for its verdict, and then again for its report.
 * @param {string[]} options
 * @param {string} [output]
 */
async function examine(options, output) {
  const words = [...options, "--", model];
  const size = files.get(model)?.size ?? 1;
  let bytesBefore = 0;
  /** @param {number} bytes */
  const onRead = (bytes) => {
    if (output) outcomeLine.previousElementSibling?.setAttribute("value", `${(bytesBefore + bytes) / (2 * size)}`);
  };
  const all = new Map([...files, ...profiles]);
  const first = await runTool({ words: ["--format=json", ...words], files: all }, onRead);
  if (!first.stdout) throw new Error(first.stderr.replace(/^error: /, ""));
  /** @type {Model} */
  const verdict = JSON.parse(first.stdout).models[0];
  if (verdict.error) throw new Error(verdict.error);
  bytesBefore = size;
  const second = await runTool({ words: ["--format=html", ...words], files: all, output }, onRead);
  if (output && !second.output) throw new Error("out of memory");
  return { verdict, html: second.stdout, written: second.output };
}

/** @param {Backend[]} rows */
function verdictOn(rows) {
  const correct = rows.filter((row) => row.verdict === "right").length;
  const wrong = rows.filter((row) => row.wrong > 0).length;
  const silent = wrong > 0 ? ` On ${wrong} of the others it may give wrong values, with no error.` : "";
  return `${model} resamples correctly on ${correct} of ${rows.length} backends.${silent}`;
}

/** @returns {Promise<void>} */
async function survey() {
  let { verdict, html } = await examine(["--survey"]);
  if (profiles.size > 0) {
    const names = [...profiles.keys(), ...verdict.survey.map((row) => row.target)];
    ({ verdict, html } = await examine(["--survey", `--target=${names.join(",")}`]));
  }
  const absent = verdict.findings.find((finding) => finding.rule === "absent-data");
  const locations = absent?.message.match(/\('(.*)'\)/s)?.[1]?.split("', '") ?? [];
  if (locations.filter(supplyDataFile).length > 0) return survey();
  form.hidden = verdict.resize_nodes + verdict.other_nodes.length === 0;
  if (form.hidden)
    return say(verdictLine, `${model} has no Resize or other resampling node, so there is nothing to repair.`);

  titles = new Map(verdict.survey.map((row) => [row.target, row.title]));
  const chosen = target.value;
  target.replaceChildren(
    new Option("Choose one", ""),
    ...[...titles]
      .map(([name, title]) => new Option(title, name))
      .sort((one, other) => one.text.localeCompare(other.text)),
    new Option("Any: repair only what is broken", "generic"),
    new Option("Any: replace every Resize", "no-resize"),
    new Option("Any: replace all resampling", "no-resample"),
  );
  target.value = chosen;
  const parts = readReport(html, titles);
  pictures.replaceChildren(...parts("pictures"));
  showPicturesOf(pictures, target.value);
  backends.replaceChildren(...parts("survey"));
  makeRowsChoose(backends, (name) => {
    target.value = name;
    target.dispatchEvent(new Event("input", { bubbles: true }));
    element("repair", HTMLElement).focus();
  });
  awaitsData = absent !== undefined;
  const next = awaitsData ? " To repair it, drop its external data files here too." : "";
  say(verdictLine, verdictOn(verdict.survey) + next);
}

async function repair() {
  const output = `${model.replace(/\.onnx$/i, "")}.${target.value.replace(/\.json$/i, "")}.onnx`;
  // A dropped folder may hold an earlier result.
  files.delete(output);
  const options = [`--output=${output}`, `--target=${target.value}`, ...pinOptions(pinFields)];
  const { verdict, html, written } = await examine(unsafe.checked ? [...options, "--unsafe-fixes"] : options, output);

  const title = titles.get(target.value);
  const left = verdict.findings.filter((finding) => !finding.fixed && finding.severity !== "note");
  const asks = addPinFields(pinFields, left.map((finding) => finding.help ?? "").join("\n"));
  pins.hidden = pinFields.childElementCount === 0;
  if (asks)
    return say(outcomeLine, `${title ?? "This"} needs fixed inputs. Check them, and press Repair again.`, "fair");

  details.replaceChildren(...readReport(html, titles)("findings", "changes"));
  // Its verdicts know nothing of the pins and options of this repair.
  backends.hidden = true;
  const isFaulty = verdict.status === "faulty";
  download.href = URL.createObjectURL(written ?? new Blob());
  download.download = output.replace(/.*\//, "");
  download.textContent = `Download ${download.download}${isFaulty ? " anyway" : ""}`;
  download.hidden = false;
  const where = title ? ` for ${title}` : "";
  const sentences = [
    isFaulty
      ? `The model is still not correct${where}. The findings below say why.`
      : `${verdict.status === "fixed" ? "Repaired" : "The model has no fault"}${where}.`,
    verdict.ties_shape ? "It now accepts only the input shape that it declares." : "",
    files.size > 1 ? "Keep it in the folder of the original, and of any data files." : "",
  ];
  say(outcomeLine, sentences.join(" "), isFaulty ? "bad" : "good");
}

/**
 * A chosen file has lost its folder, so it is put where the model looks for it.
 * @param {string} location
 */
function supplyDataFile(location) {
  const path = model.replace(/[^/]*$/, "") + location.replace(/^(\.\/)+/, "");
  const name = location.replace(/.*[/\\]/, "");
  const given = files.get(name);
  if (!given || files.has(path)) return false;
  files.set(path, given);
  // Two files of one name cannot both be this one.
  files.delete(name);
  return true;
}

/**
 * @param {HTMLElement} line
 * @param {string} doing
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
async function attempt(line, doing, work) {
  withdrawRepair();
  awaitsData = false;
  say(line, `${doing} ${model}`, "busy");
  try {
    await work();
  } catch (error) {
    if (error instanceof Superseded) return;
    const cause = error instanceof Error ? error.message : String(error);
    // A damaged profile must not stop every later model.
    profiles.delete(cause.match(/^the profile (.*?\.json):/i)?.[1] ?? "");
    const missing = cause.match(/data file '(.*)'(?:: No such file| is missing)/)?.[1];
    if (missing && supplyDataFile(missing)) return attempt(line, doing, work);
    awaitsData = missing !== undefined;
    if (missing) return say(line, `${model} keeps its weights in ${missing}. Drop that file here too.`, "fair");
    const isTooLarge = /^(out of memory|RangeError)|\bOOM\b/.test(cause);
    say(line, isTooLarge ? `${model} ${TOO_LARGE}` : `${model}: ${inWordsOfFields(cause)}`, "bad");
  }
}

/**
 * Moves the profiles out of what was dropped, and says whether there were any.
 * @param {Map<string, Blob>} given
 */
async function takeProfiles(given) {
  const before = given.size;
  for (const [path, file] of given) {
    // A model's folder may hold other JSON files.
    if (!/\.json$/i.test(path) || !(await file.slice(0, 4096).text()).includes('"onnx-resize-fix profile"')) continue;
    // A comma would part two targets.
    profiles.set(path.replace(/.*\//, "").replaceAll(",", "_"), file);
    given.delete(path);
  }
  return given.size < before;
}

/** @param {Map<string, Blob>} given */
async function take(given) {
  const hasProfiles = await takeProfiles(given);
  if (given.size === 0 && hasProfiles) {
    return model
      ? attempt(verdictLine, "Surveying", survey)
      : say(verdictLine, "That is a profile. Now drop a model to check against it.");
  }
  if (given.size === 0) return;
  // macOS keeps a file's attributes in a side file whose name starts with "._".
  const models = [...given.keys()].filter((path) => /\.onnx$/i.test(path) && !/(^|\/)\._[^/]*$/.test(path));
  if (models.length === 0 && awaitsData) {
    files = new Map([...files, ...given]);
    return attempt(verdictLine, "Surveying", survey);
  }
  stopTool();
  withdrawRepair();
  awaitsData = false;
  form.hidden = pictures.hidden = pins.hidden = true;
  backends.replaceChildren();
  pinFields.replaceChildren();
  // One file is taken for a model, whatever its name.
  const [only, another] = models.length > 0 ? models : given.keys();
  if (!only || another) {
    const found = models.length === 0 ? "None of these is an .onnx file" : `These are ${models.length} models`;
    return say(verdictLine, `${found}. Drop one model, with its data files.`, "bad");
  }
  files = given;
  model = only;
  if ((files.get(model)?.size ?? 0) > LARGEST_MODEL)
    return say(verdictLine, `${model} has over 1 GiB, and ${TOO_LARGE}`, "bad");
  return attempt(verdictLine, "Surveying", survey);
}

element("choose", HTMLElement).onclick = () => picker.click();
element("sample", HTMLElement).onclick = () =>
  attempt(verdictLine, "Loading a sample", async () => {
    const response = await fetch("sample.onnx");
    await take(new Map([["sample.onnx", await response.blob()]]));
  });
picker.onchange = () => {
  take(filesByName(picker.files ?? []));
  // Or choosing the same file again would be no change.
  picker.value = "";
};
// Anywhere on the page, since a miss would otherwise open the file in place of it.
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = async (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (event.dataTransfer) take(await filesDroppedIn(event.dataTransfer));
};

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(outcomeLine, "Repairing", repair);
});
form.addEventListener("input", (event) => {
  if (outcomeLine.className === "busy") stopTool();
  withdrawRepair();
  if (event.target !== target) return;
  showPicturesOf(pictures, target.value);
  pinFields.replaceChildren();
  pins.hidden = true;
});
say(verdictLine, "");
