// What a script has besides the ECMAScript built-ins and `geo`.

declare const Cesium: typeof import("cesium");
declare const viewer: import("cesium").Viewer;

interface Console {
  log(...values: any[]): void;
  info(...values: any[]): void;
  warn(...values: any[]): void;
  error(...values: any[]): void;
  debug(...values: any[]): void;
  dir(...values: any[]): void;
  clear(): void;
  table(...values: any[]): void;
  time(...values: any[]): void;
  timeEnd(...values: any[]): void;
  group(...values: any[]): void;
  groupEnd(...values: any[]): void;
  assert(...values: any[]): void;
}
declare const console: Console;

interface Performance {
  now(): number;
}
declare const performance: Performance;

declare function setTimeout(callback: Function, milliseconds?: number, ...values: any[]): number;
declare function setInterval(callback: Function, milliseconds?: number, ...values: any[]): number;
declare function requestAnimationFrame(callback: (milliseconds: number) => void): number;
declare function queueMicrotask(callback: () => void): void;
declare function structuredClone<T>(value: T): T;
declare function clearTimeout(id?: number): void;
declare function clearInterval(id?: number): void;
declare function cancelAnimationFrame(id?: number): void;

// Cesium hands out parts of the page. A script can measure them, pass them back and set a cursor.
interface Element {
  readonly clientWidth: number;
  readonly clientHeight: number;
  readonly style: CSSStyleDeclaration;
}
interface CSSStyleDeclaration {
  cursor: string;
}
interface HTMLElement extends Element {}
interface HTMLIFrameElement extends Element {}
interface HTMLVideoElement extends Element {}
interface HTMLImageElement extends Element {
  readonly width: number;
  readonly height: number;
}
interface HTMLCanvasElement extends HTMLImageElement {
  toDataURL(type?: string, quality?: number): string;
}
interface Document extends Element {}
interface Blob {
  readonly size: number;
}
interface ImageBitmap extends HTMLImageElement {}
interface ImageData extends HTMLImageElement {}
interface OffscreenCanvas extends HTMLImageElement {}
