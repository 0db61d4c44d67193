// What Cesium's code shows that its typings leave out or get wrong.
import * as Cesium from "cesium";
import { materialTypes } from "../../../static/globe/cesium-internals.js";

/**
 * The value behind a path such as "Camera#flyTo" or "Color.fromBytes", if it is a plain one.
 * @param {string} path
 * @returns {any}
 */
export function lookUp(path) {
  if (path === "Cesium") return Cesium;
  const steps = path.replace("#constructor", "").replace("#", ".prototype.").split(".");
  return steps.reduce((owner, name) => descriptor(owner, name)?.value, /** @type {any} */ (Cesium));
}

/** @param {any} owner @param {string} name @returns {PropertyDescriptor | undefined} */
function descriptor(owner, name) {
  return chain(owner)
    .map((link) => Object.getOwnPropertyDescriptor(link, name))
    .find(Boolean);
}

/** An object and its prototypes, short of the built-in ones. @param {any} owner @returns {any[]} */
function chain(owner) {
  const ends = Object(owner) !== owner || owner === Object.prototype || owner === Function.prototype;
  return ends ? [] : [owner, ...chain(Object.getPrototypeOf(owner))];
}

/** @param {any} owner */
export function ownNames(owner) {
  return chain(owner).flatMap((link) => Object.getOwnPropertyNames(link));
}

/** Members of a class's instances: on its prototypes, or set anywhere in its methods. @param {any} type */
export function instanceNames(type) {
  const source = chain(type?.prototype)
    .flatMap((link) => Object.values(Object.getOwnPropertyDescriptors(link)))
    .map(({ value }) => codeOf(value))
    .join("\n");
  const fields = codeOf(type).startsWith("class") ? captures(codeOf(type), /^ {2}(\w+)(?: =|;)/gm) : [];
  return [...ownNames(type?.prototype), ...captures(source, /\bthis\.(\w+) =/g), ...fields];
}

/** A function's source, without comments. @param {unknown} value */
export function codeOf(value) {
  return typeof value === "function" ? String(value).replace(/\/\*[^]*?\*\/|^\s*\/\/.*/gm, "") : "";
}

/**
 * The source of a constructor alone, whether it is written as a function or in a class.
 * @param {unknown} type
 */
export function constructorCode(type) {
  const code = codeOf(type);
  return code.startsWith("class") ? (code.match(/^ {2}constructor\([^]*?^ {2}\}/m)?.[0] ?? "") : code;
}

/** Keys that `code` reads from its parameter `bag`. @param {string} code @param {string} bag */
export function keysRead(code, bag) {
  return captures(code, new RegExp(`(?<![\\w."])${bag}\\??\\.(\\w+)`, "g"));
}

/**
 * Whether a member has no setter, is a frozen constant, or is a string.
 * @param {any} owner @param {string} name
 */
export function traits(owner, name) {
  const { get, set, value } = descriptor(owner, name) ?? {};
  return {
    readonly: (get && !set) || undefined,
    frozen: (owner !== Cesium && typeof value === "object" && Object.isFrozen(value)) || undefined,
    literal: typeof value === "string" ? value : undefined,
  };
}

/** Whether `code` throws when `name` is undefined. @param {string} code @param {string} name */
export function insistsOn(code, name) {
  const word = String.raw`(?:options\??\.)?${name}`;
  const check = String.raw`Check\.[\w.]+\(\s*"[^"]*",\s*${word}\s*[,)]`;
  const isAbsent = String.raw`(?:!defined\(${word}\)|typeof ${word} !== "\w+")`;
  const guard = String.raw`if \(\s*(?:!defined\([\w.]+\) \|\|\s*)*${isAbsent}(?: \|\|[^{]*)?\s*\) \{\s*throw`;
  return new RegExp(`${check}|${guard}`).test(code) && !doesWithout(code, name);
}

/**
 * Whether `code` has a default for `name`, or another way on without it.
 * @param {string} code @param {string} name
 */
export function doesWithout(code, name) {
  const word = String.raw`(?<![\w.])(?:options\??\.)?${name}`;
  const defaults = String.raw`${word} \?\?|${word}\?\.|^[^{]*${word} = `;
  const branches = String.raw`(?<!!)defined\(${word}\)|!defined\(${word}\)[^{]*\{(?!\s*throw)`;
  return new RegExp(`${defaults}|${branches}`).test(code);
}

/** Bounds that `code` checks a number against. @param {string} code @param {string} name */
export function checkedBounds(code, name) {
  const check = String.raw`Check\.typeOf\.number\.(\w+Than\w*)`;
  const pattern = new RegExp(String.raw`${check}\(\s*"[^"]*",\s*(?:options\.)?${name},\s*(-?[\d.]+)`, "g");
  const bounds = [...code.matchAll(pattern)].map(([, test, limit]) => [test, Number(limit)]);
  return bounds.length ? Object.fromEntries(bounds) : undefined;
}

/** The URL that `code` falls back on for an option. @param {string} code @param {string} name */
export function defaultUrl(code, name) {
  return code.match(new RegExp(String.raw`options\.${name} \?\?\s*"(https?:.*?)"`))?.[1];
}

/**
 * The default uniforms of each built-in material and stage, by what makes it.
 * @returns {Record<string, any>}
 */
export function uniforms() {
  const materials = Object.entries(materialTypes(Cesium.Material));
  const library = lookUp("PostProcessStageLibrary");
  const makers = Object.keys(library).filter((name) => name.startsWith("create"));
  const stages = new Cesium.PostProcessStageCollection();
  return Object.fromEntries(
    [
      ...materials.map(([type, { fabric }]) => [`Material.${type}`, fabric.uniforms]),
      ...makers.map((name) => [`PostProcessStageLibrary.${name}`, library[name]().uniforms]),
      ["PostProcessStageCollection#bloom", stages.bloom.uniforms],
      ["PostProcessStageCollection#ambientOcclusion", stages.ambientOcclusion.uniforms],
    ].filter(([, defaults]) => defaults),
  );
}

/** @param {string} text @param {RegExp} pattern */
function captures(text, pattern) {
  return [...text.matchAll(pattern)].map((match) => match[1]);
}
