// Runs the command-line program once for each message, away from the page's thread.
import start from "./program.js";

/**
 * @typedef {object} Request
 * @property {string[]} words The command's arguments.
 * @property {Map<string, Blob>} files By relative path.
 * @property {string} [output] A file to send back, if it gets written.
 *
 * @typedef {{ stdout: string, stderr: string, output?: Blob }} Result
 * @typedef {{ bytesRead: number } | { result: Result } | { failure: string }} Answer
 */

const compiled = fetch(new URL("program.wasm", import.meta.url)).then(async (response) => {
  if (!response.ok) throw new Error(`program.wasm did not load (${response.status})`);
  return WebAssembly.compile(await response.arrayBuffer());
});

/** @param {Answer} message */
function answer(message) {
  postMessage(message);
}

/**
 * The files are read in place, by range. They share a folder with the output, so the program finds
 * that the data files are there already, and copies none into memory.
 * @param {import("./program.js").Program} program
 * @param {Map<string, Blob>} files
 */
function placeFiles({ FS, WORKERFS }, files) {
  // Mounting is what sets up its reader.
  FS.mkdirTree("/unused");
  FS.mount(WORKERFS, {}, "/unused");
  FS.mkdirTree("/work");
  FS.chdir("/work");
  for (const [path, contents] of files) {
    const cut = path.lastIndexOf("/") + 1;
    const folder = `/work/${path.slice(0, cut)}`;
    FS.mkdirTree(folder);
    WORKERFS.createNode(FS.lookupPath(folder).node, path.slice(cut), WORKERFS.FILE_MODE, 0, contents);
  }

  const read = WORKERFS.stream_ops.read;
  let bytesRead = 0;
  let reported = 0;
  WORKERFS.stream_ops.read = (...details) => {
    const count = read(...details);
    bytesRead += count;
    if (bytesRead - reported > 2 ** 22) {
      reported = bytesRead;
      answer({ bytesRead });
    }
    return count;
  };
}

/**
 * @param {Request} request
 * @returns {Promise<Result>}
 */
async function run({ words, files, output }) {
  const module = await compiled;
  const printed = { stdout: "", stderr: "" };
  const program = await start({
    thisProgram: "onnx-resize-fix",
    print: (line) => {
      printed.stdout += `${line}\n`;
    },
    printErr: (line) => {
      printed.stderr += `${line}\n`;
    },
    instantiateWasm: (imports, receive) => receive(new WebAssembly.Instance(module, imports)),
  });
  placeFiles(program, files);
  program.callMain(words);
  if (!output || !program.FS.analyzePath(output).exists) return printed;
  return { ...printed, output: new Blob([program.FS.readFile(output)]) };
}

addEventListener("message", ({ data }) => {
  run(data).then(
    (result) => answer({ result }),
    (error) => answer({ failure: String(error) }),
  );
});
