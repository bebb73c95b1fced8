// Turns what was dropped into files by relative path.

/**
 * @param {FileSystemEntry} entry
 * @param {Map<string, Blob>} files
 */
async function addEntry(entry, files) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    files.set(entry.fullPath.slice(1), await new Promise((...callbacks) => file.file(...callbacks)));
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  // A folder's entries come some at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((...callbacks) => reader.readEntries(...callbacks));
    if (entries.length === 0) return;
    for (const each of entries) await addEntry(each, files);
  }
}

/**
 * @param {Iterable<File>} list
 * @returns {Map<string, Blob>}
 */
export function filesByName(list) {
  return new Map(Array.from(list, (file) => [file.name, file]));
}

/** @param {DataTransfer} transfer */
export async function filesDroppedIn(transfer) {
  // The list can be read only before the first wait.
  const entries = Array.from(transfer.items, (item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  if (!entries.some((entry) => entry.isDirectory)) return filesByName(transfer.files);
  /** @type {Map<string, Blob>} */
  const files = new Map();
  for (const entry of entries) await addEntry(entry, files);
  return files;
}
