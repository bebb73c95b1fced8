import { filesByName, filesDroppedIn } from "./dropped.js";
import { addPinFields, pinOptions } from "./pins.js";
import { runTool, Superseded, stopTool } from "./tool.js";

/**
 * The part of docs/report.schema.json that the page reads.
 * @typedef {object} Model
 * @property {"clean" | "fixed" | "faulty" | "failed"} status
 * @property {string | null} error
 * @property {number} resize_nodes
 * @property {object[]} other_nodes
 * @property {{ rule: string, message: string, help: string | null, fixed: boolean, severity: string }[]} findings
 * @property {{ target: string, verdict: string, basis: string }[]} survey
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

const status = element("status", HTMLElement);
const progress = element("progress", HTMLProgressElement);
const picker = element("files", HTMLInputElement);
const form = element("form", HTMLFormElement);
const target = element("target", HTMLSelectElement);
const unsafe = element("unsafe", HTMLInputElement);
const pins = element("pins", HTMLElement);
const pinFields = element("pin-fields", HTMLElement);
const download = element("download", HTMLAnchorElement);
const report = element("report", HTMLIFrameElement);

/** @type {Map<string, Blob>} */
let files = new Map();
let model = "";
// The profiles that were dropped, by the names of their files. They stay for later models.
/** @type {Map<string, Blob>} */
const profiles = new Map();
let awaitsData = false;
let isReportOfRepair = false;

/**
 * @param {string} text
 * @param {"busy" | "good" | "fair" | "bad" | ""} [mood]
 */
function say(text, mood = "") {
  status.textContent = text;
  status.className = mood;
  progress.hidden = mood !== "busy";
  progress.removeAttribute("value");
}

/** @param {string} html */
function showReport(html) {
  URL.revokeObjectURL(report.src);
  report.src = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  report.hidden = false;
}

function withdrawDownload() {
  URL.revokeObjectURL(download.href);
  download.hidden = true;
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
    if (output) progress.value = (bytesBefore + bytes) / (2 * size);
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
  showReport(second.stdout);
  isReportOfRepair = output !== undefined;
  return { verdict, written: second.output };
}

/** @returns {Promise<void>} */
async function survey() {
  let { verdict } = await examine(["--survey"]);
  if (profiles.size > 0) {
    const names = [...profiles.keys(), ...verdict.survey.map((row) => row.target)];
    ({ verdict } = await examine(["--survey", `--target=${names.join(",")}`]));
  }
  const absent = verdict.findings.find((finding) => finding.rule === "absent-data");
  const locations = absent?.message.match(/\('(.*)'\)/s)?.[1]?.split("', '") ?? [];
  if (locations.filter(supplyDataFile).length > 0) return survey();
  const chosen = target.value;
  target.replaceChildren(
    new Option("Choose one", ""),
    new Option("generic: only what is broken on every backend", "generic"),
    new Option("no-resize: replace every Resize", "no-resize"),
    new Option("no-resample: also replace GridSample, AffineGrid and RoiAlign", "no-resample"),
    ...verdict.survey.map(({ target, verdict, basis }) => {
      // A pinned shape may change that.
      const state = { right: "correct", unfixable: "not fixable as it is" }[verdict] ?? verdict;
      return new Option(`${target}: ${state}${basis === "run" ? "" : ` (${basis})`}`, target);
    }),
  );
  target.value = chosen;
  form.hidden = verdict.resize_nodes + verdict.other_nodes.length === 0;
  awaitsData = absent !== undefined && !form.hidden;
  const next = awaitsData ? "To repair it, drop its external data files here too." : "Choose yours.";
  const right = verdict.survey.filter((row) => row.verdict === "right").length;
  say(
    form.hidden
      ? `${model} has no Resize or other resampling node, so there is nothing to repair.`
      : `${model}: its resampling nodes are correct on ${right} of ${verdict.survey.length} backends. ${next}`,
  );
}

async function repair() {
  const output = `${model.replace(/\.onnx$/i, "")}.${target.value.replace(/\.json$/i, "")}.onnx`;
  // A dropped folder may hold an earlier result.
  files.delete(output);
  const options = [`--output=${output}`, `--target=${target.value}`, ...pinOptions(pinFields)];
  const { verdict, written } = await examine(unsafe.checked ? [...options, "--unsafe-fixes"] : options, output);

  const left = verdict.findings.filter((finding) => !finding.fixed);
  const asks = addPinFields(pinFields, left.map((finding) => finding.help ?? "").join("\n"));
  pins.hidden = pinFields.childElementCount === 0;
  const isFaulty = verdict.status === "faulty";
  if (isFaulty && asks) return say(`For ${target.value}, inputs must be pinned. Check them, and repair again.`, "fair");

  download.href = URL.createObjectURL(written ?? new Blob());
  download.download = output.replace(/.*\//, "");
  download.textContent = `Download ${download.download}${isFaulty ? " anyway" : ""}`;
  download.hidden = false;
  const data = files.size > 1 ? " Keep it in the folder of the original, and of any data files." : "";
  if (isFaulty) return say(`The model is still not correct on ${target.value}. The report says why.${data}`, "bad");
  const done = verdict.status === "fixed" ? "Repaired" : "It has no fault";
  say(`${done} for ${target.value}. This speaks of resampling alone, and the result was not run.${data}`, "good");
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
 * @param {string} doing
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
async function attempt(doing, work) {
  withdrawDownload();
  awaitsData = false;
  say(`${doing} ${model}`, "busy");
  try {
    await work();
  } catch (error) {
    if (error instanceof Superseded) return;
    const cause = error instanceof Error ? error.message : String(error);
    // A damaged profile must not stop every later model.
    profiles.delete(cause.match(/^the profile (.*?\.json):/i)?.[1] ?? "");
    const missing = cause.match(/data file '(.*)'(?:: No such file| is missing)/)?.[1];
    if (missing && supplyDataFile(missing)) return attempt(doing, work);
    awaitsData = missing !== undefined;
    if (missing) return say(`${model} keeps its weights in ${missing}. Drop that file here too.`, "fair");
    const isTooLarge = /^(out of memory|RangeError)|\bOOM\b/.test(cause);
    say(isTooLarge ? `${model} ${TOO_LARGE}` : `${model}: ${cause}`, "bad");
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
    return model ? attempt("Surveying", survey) : say("That is a profile. Now drop a model to check against it.");
  }
  if (given.size === 0) return;
  // macOS keeps a file's attributes in a side file whose name starts with "._".
  const models = [...given.keys()].filter((path) => /\.onnx$/i.test(path) && !/(^|\/)\._[^/]*$/.test(path));
  if (models.length === 0 && awaitsData) {
    files = new Map([...files, ...given]);
    return attempt("Surveying", survey);
  }
  stopTool();
  withdrawDownload();
  awaitsData = false;
  form.hidden = report.hidden = pins.hidden = true;
  pinFields.replaceChildren();
  // One file is taken for a model, whatever its name.
  const [only, another] = models.length > 0 ? models : given.keys();
  if (!only || another) {
    const found = models.length === 0 ? "None of these is an .onnx file" : `These are ${models.length} models`;
    return say(`${found}. Drop one model, with its data files.`, "bad");
  }
  files = given;
  model = only;
  if ((files.get(model)?.size ?? 0) > LARGEST_MODEL) return say(`${model} has over 1 GiB, and ${TOO_LARGE}`, "bad");
  return attempt("Surveying", survey);
}

element("choose", HTMLElement).onclick = () => picker.click();
element("sample", HTMLElement).onclick = () =>
  attempt("Loading a sample", async () => {
    const response = await fetch("sample.onnx");
    await take(new Map([["sample.onnx", await response.blob()]]));
  });
picker.onchange = () => {
  take(filesByName(picker.files ?? []));
  // Or choosing the same file again would be no change.
  picker.value = "";
};
// Anywhere on the page, since a miss would otherwise open the file in place of it.
/** @param {Document} area */
function acceptDrops(area) {
  area.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  };
  area.ondragleave = () => document.body.classList.remove("dragging");
  area.ondrop = async (event) => {
    event.preventDefault();
    document.body.classList.remove("dragging");
    if (event.dataTransfer) take(await filesDroppedIn(event.dataTransfer));
  };
}
acceptDrops(document);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt("Repairing", repair);
});
// What was made for other choices must not pass for the result of these.
form.addEventListener("input", (event) => {
  stopTool();
  withdrawDownload();
  say(`${model}: press Repair.`);
  if (event.target !== target) return;
  if (isReportOfRepair) report.hidden = true;
  pinFields.replaceChildren();
  pins.hidden = true;
});
report.onload = () => {
  const inside = report.contentDocument;
  if (!inside) return;
  acceptDrops(inside);
  new ResizeObserver(() => {
    report.style.height = `${inside.documentElement.offsetHeight + 1}px`;
  }).observe(inside.documentElement);
};
say("");
