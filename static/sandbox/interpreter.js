// One QuickJS interpreter that exchanges messages with the frame.
//
// It calls the C interface directly: the usual wrapper's bookkeeping costs more than a whole crossing.
// Each interpreter has its own WebAssembly instance, so its memory has a hard cap, a crash harms no other,
// and dropping it frees everything.
import { LIMITS } from "./policy.js";
import { SCRIPT_NAME, TAPE_SLOTS, lineIn } from "./protocol.js";

const PAGE_BYTES = 65536;
const INITIAL_PAGES = 768;
const STACK_BYTES = 400 * 1024;
const EVAL_MODULE = 1;
const EVAL_TOP_LEVEL_AWAIT = 1 << 7;
const GUEST_MAIN = "guest/main.js";
const GUEST_MODULES = [
  "protocol.js",
  ...["globals", "host-promise", "host-proxies", "main", "messaging", "object-ids", "portable-globals"].map(
    (name) => `guest/${name}.js`,
  ),
];

/**
 * @typedef {{ wasm: WebAssembly.Module, sources: Map<string, string> }} Engine
 * @typedef {{ answer(strings?: string): string | undefined, shouldStop(): boolean }} Host
 */

/**
 * Loads the WebAssembly module and the guest's sources, which all interpreters share.
 * @param {(url: string) => Promise<Blob>} download
 * @param {string} wasmUrl
 * @returns {Promise<Engine>}
 */
export async function loadEngine(download, wasmUrl) {
  const read = async (/** @type {string} */ name) =>
    /** @type {const} */ ([name, await (await download(new URL(name, import.meta.url).href)).text()]);
  const [wasm, sources] = await Promise.all([
    download(wasmUrl).then(async (blob) => WebAssembly.compile(await blob.arrayBuffer())),
    Promise.all(GUEST_MODULES.map(read)),
  ]);
  const engine = { wasm, sources: new Map(sources) };
  Interpreter.prepare(engine);
  return engine;
}

/** The guest threw and could not reply, because it was interrupted or ran out of memory or stack. */
export class GuestFailure extends Error {}

/** @type {Promise<Interpreter> | undefined} */
let spare;

export class Interpreter {
  /** @type {Host | undefined} */
  #host;
  #c;
  #memory;
  #runtime;
  #context;
  /** Room for the pointers to two arguments. */
  #slot;
  #tapeAddress;
  #tape = new Float64Array();
  #receive;
  #run;

  /**
   * An interpreter that has run no script. The next one is made while the frame is idle.
   * @param {Engine} engine
   * @param {Host} host
   */
  static async take(engine, host) {
    const fresh = spare ?? Interpreter.#create(engine);
    spare = undefined;
    Interpreter.prepare(engine);
    const interpreter = await fresh;
    interpreter.#host = host;
    return interpreter;
  }

  /** @param {Engine} engine */
  static prepare(engine) {
    (globalThis.requestIdleCallback ?? setTimeout)(() => void (spare ??= Interpreter.#create(engine)));
  }

  /** @param {Engine} engine */
  static async #create({ wasm, sources }) {
    const memory = new WebAssembly.Memory({
      initial: INITIAL_PAGES,
      maximum: LIMITS.memoryBytes / PAGE_BYTES,
    });
    const c = await libraries.loadQuickJS({
      wasmMemory: memory,
      instantiateWasm: (/** @type {WebAssembly.Imports} */ imports, /** @type {Function} */ done) =>
        done(new WebAssembly.Instance(wasm, imports)),
    });
    return new Interpreter(c, memory, sources);
  }

  /**
   * @param {any} c the Emscripten module
   * @param {WebAssembly.Memory} memory
   * @param {Map<string, string>} sources
   */
  constructor(c, memory, sources) {
    this.#c = c;
    this.#memory = memory;
    this.#runtime = c._QTS_NewRuntime();
    this.#context = c._QTS_NewContext(this.#runtime, 0);
    this.#slot = c._malloc(8);
    this.#tapeAddress = c._malloc(TAPE_SLOTS * 8);
    /** @type {Record<string, (...args: any[]) => unknown>} */
    const callbacks = {
      callFunction: (_, _context, _this, count, args) => {
        const strings = this.#host?.answer(
          count ? this.#readString(c._QTS_ArgvGetJSValueConstPointer(args, 0)) : undefined,
        );
        return strings === undefined ? 0 : this.#newString(strings);
      },
      shouldInterrupt: () => Number(this.#host?.shouldStop()),
      loadModuleSource: (_, _runtime, _context, name) => this.#allocate(sources.get(name) ?? ""),
      freeHostRef() {},
    };
    c.callbacks = callbacks;
    c._QTS_RuntimeSetMaxStackSize(this.#runtime, STACK_BYTES);
    c._QTS_RuntimeEnableModuleLoader(this.#runtime, 0);
    const main = this.#evaluate(sources.get(GUEST_MAIN) ?? "", GUEST_MAIN, EVAL_MODULE);
    c._QTS_RuntimeDisableModuleLoader(this.#runtime);
    this.#call(
      this.#member(main, "connect"),
      c._QTS_NewArrayBuffer(this.#context, this.#tapeAddress, TAPE_SLOTS * 8),
      c._QTS_NewFunction(this.#context, this.#allocate("send"), 0, 0, 1),
    );
    this.#receive = this.#member(main, "receive");
    this.#run = this.#member(main, "run");
    c._QTS_RuntimeEnableInterruptHandler(this.#runtime);
  }

  get memoryBytes() {
    return this.#memory.buffer.byteLength;
  }

  /** The line that the script has reached, or 0. */
  get line() {
    return lineIn(this.#readString(this.#member(this.#c._QTS_NewError(this.#context), "stack")));
  }

  get hasJobs() {
    return Boolean(this.#c._QTS_IsJobPending(this.#runtime));
  }

  get tape() {
    // A typed array over WebAssembly memory becomes empty when that memory grows, and is then made again.
    if (!this.#tape.length) this.#tape = new Float64Array(this.#memory.buffer, this.#tapeAddress, TAPE_SLOTS);
    return this.#tape;
  }

  /**
   * Has the guest answer the request on the tape.
   * @param {string} [strings]
   */
  ask(strings) {
    const reply = strings ? this.#call(this.#receive, this.#newString(strings)) : this.#call(this.#receive);
    const text = this.#readString(reply);
    this.#free(reply);
    return text;
  }

  /**
   * Starts a script. The guest reports how it ends; a syntax error is thrown here.
   * @param {string} source
   */
  start(source) {
    let completion;
    try {
      // The script runs as a program rather than a function, so that a closing `main()` is seen and awaited.
      completion = this.#evaluate(source, SCRIPT_NAME, EVAL_TOP_LEVEL_AWAIT);
    } catch (error) {
      if (!String(error).includes("return not in a function")) throw error;
      completion = this.#evaluate(`(async () => {${source}\n})()`, SCRIPT_NAME, EVAL_TOP_LEVEL_AWAIT);
    }
    this.#free(this.#call(this.#run, completion));
  }

  /** Runs one promise reaction. */
  runJob() {
    this.#free(this.#c._QTS_ExecutePendingJob(this.#runtime, 1, this.#slot));
  }

  /**
   * @param {string} source
   * @param {string} name
   * @param {number} flags
   */
  #evaluate(source, name, flags) {
    const [code, file] = [this.#allocate(source), this.#allocate(name)];
    const value = this.#c._QTS_Eval(this.#context, code, this.#c.lengthBytesUTF8(source), file, 0, flags);
    this.#c._free(code);
    this.#c._free(file);
    return this.#unwrap(value);
  }

  /**
   * Frees the arguments.
   * @param {number} callee
   * @param {number[]} args
   */
  #call(callee, ...args) {
    if (args.length) new Uint32Array(this.#memory.buffer, this.#slot).set(args);
    const value = this.#c._QTS_Call(
      this.#context,
      callee,
      this.#c._QTS_GetUndefined(),
      args.length,
      this.#slot,
    );
    for (const argument of args) this.#free(argument);
    return this.#unwrap(value);
  }

  /** @param {number} value */
  #unwrap(value) {
    const error = this.#c._QTS_ResolveException(this.#context, value);
    if (!error) return value;
    const failure = new GuestFailure(this.#readString(error));
    failure.stack = this.#readString(this.#member(error, "stack"));
    throw failure;
  }

  /**
   * @param {number} object
   * @param {string} name
   */
  #member(object, name) {
    return this.#c._QTS_GetProp(this.#context, object, this.#newString(name));
  }

  /** @param {string} text */
  #allocate(text) {
    const size = this.#c.lengthBytesUTF8(text) + 1;
    const pointer = this.#c._malloc(size);
    if (!pointer) throw new GuestFailure("InternalError: out of memory");
    this.#c.stringToUTF8(text, pointer, size);
    return pointer;
  }

  /** @param {string} text */
  #newString(text) {
    const pointer = this.#allocate(text);
    const value = this.#c._QTS_NewString(this.#context, pointer);
    this.#c._free(pointer);
    return value;
  }

  /**
   * @param {number} value
   * @returns {string}
   */
  #readString(value) {
    const pointer = this.#c._QTS_GetString(this.#context, value);
    const text = this.#c.UTF8ToString(pointer);
    this.#c._QTS_FreeCString(this.#context, pointer);
    return text;
  }

  /** @param {number} value */
  #free(value) {
    this.#c._QTS_FreeValuePointer(this.#context, value);
  }
}
