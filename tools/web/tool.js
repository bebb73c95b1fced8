// The page's side of worker.js.

/** @import { Answer, Request, Result } from "./worker.js" */

/** Ends a run that a newer one has replaced. */
export class Superseded extends Error {}

function newWorker() {
  return new Worker(new URL("worker.js", import.meta.url), { type: "module" });
}

// Started at once, so that the program has loaded by the time there is a model.
let worker = newWorker();
let hasFailed = false;
worker.onerror = () => {
  hasFailed = true;
};
/** @type {((error: Error) => void) | undefined} */
let abandon;

/** Stops the run under way, if there is one. */
export function stopTool() {
  if (!abandon && !hasFailed) return;
  abandon?.(new Superseded());
  abandon = undefined;
  hasFailed = false;
  worker.terminate();
  worker = newWorker();
}

/**
 * @param {Request} request
 * @param {(bytes: number) => void} [onRead]
 * @returns {Promise<Result>}
 */
export function runTool(request, onRead) {
  stopTool();
  return new Promise((resolve, reject) => {
    abandon = reject;
    /** @param {string} message */
    const fail = (message) => {
      abandon = undefined;
      hasFailed = true;
      reject(new Error(message));
    };
    worker.onerror = () => fail("the program did not load");
    worker.onmessage = (/** @type {MessageEvent<Answer>} */ { data }) => {
      if ("bytesRead" in data) return onRead?.(data.bytesRead);
      if ("failure" in data) return fail(data.failure);
      abandon = undefined;
      resolve(data.result);
    };
    worker.postMessage(request);
  });
}
