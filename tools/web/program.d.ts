// What worker.js uses of program.js, which Emscripten writes.
type Node = object;

export interface Program {
  callMain(words: string[]): number;
  FS: {
    mkdirTree(path: string): void;
    mount(type: object, options: object, path: string): void;
    chdir(path: string): void;
    lookupPath(path: string): { node: Node };
    analyzePath(path: string): { exists: boolean };
    readFile(path: string): Uint8Array<ArrayBuffer>;
  };
  WORKERFS: {
    FILE_MODE: number;
    createNode(folder: Node, name: string, mode: number, device: number, contents: Blob): void;
    stream_ops: { read(...details: unknown[]): number };
  };
}

export default function start(options: {
  thisProgram: string;
  print(line: string): void;
  printErr(line: string): void;
  instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void): void;
}): Promise<Program>;
