// The functions that Python calls in embedded V8. They report facts; Python judges them.
import "./host.js";
import { CzmlDataSource, JulianDate } from "cesium";
import { approximateInertialFrame } from "../../../static/globe/cesium-internals.js";
import { describeEntity } from "./entity.js";
import { describeReference } from "./reference.js";
import { messageOf } from "./values.js";

/**
 * @typedef {Record<string, any>} Packet
 * @typedef {{ packet: number, keys: string[], message: string }} LoadError
 * @typedef {object} Questions
 * @property {number[]} moments times across the whole clock
 * @property {{ packet: number, text: string }[]} references
 * @property {EntityQuestion[]} entities
 *
 * @typedef {object} EntityQuestion
 * @property {number} packet
 * @property {Record<string, string[]>} graphics those to build, each with what it cannot be drawn without
 * @property {number[]} moments times at which its own intervals and samples are in force
 * @property {{ samples: number[], between: number[] }} track times at which to measure its height
 */

const MAX_ERRORS = 100;
const ORIGIN = JulianDate.fromIso8601("1970-01-01T00:00:00Z");

approximateInertialFrame();

/** @param {number[]} seconds */
const dates = (seconds) => seconds.map((value) => JulianDate.addSeconds(ORIGIN, value, new JulianDate()));

/** @param {string[]} texts */
function parseTimes(texts) {
  return texts.map((text) => {
    try {
      return JulianDate.secondsDifference(JulianDate.fromIso8601(text), ORIGIN);
    } catch {
      return null;
    }
  });
}

/**
 * Cesium stops at a document's first error. This takes the packets one key at a time, to find them all.
 * @param {Packet[]} packets
 * @param {LoadError[]} errors
 */
async function loadPiecemeal(packets, errors) {
  const source = await CzmlDataSource.load([{ ...packets[0], clock: undefined }]);
  for (const [index, packet] of packets.entries()) {
    for (const key of Object.keys(packet)) {
      try {
        await source.process({ id: packet.id, [key]: packet[key] });
      } catch (error) {
        errors.push({ packet: index, keys: [key], message: messageOf(error) });
        if (errors.length === MAX_ERRORS || key === "clock") return undefined;
      }
    }
  }
  return source;
}

/** @param {string} text */
function parse(text) {
  /** @type {Packet[]} */
  const packets = JSON.parse(text);
  // A packet with no id gets one here, because we could not look up an id that Cesium made up.
  for (const [index, packet] of packets.entries()) {
    if (typeof packet.id !== "string") packet.id = `\0${index}`;
  }
  return packets;
}

/**
 * @param {string} text the packets as JSON
 * @param {Questions} questions
 */
async function examine(text, questions) {
  const packets = parse(text);
  /** @type {LoadError[]} */
  const errors = [];
  const source = await CzmlDataSource.load(packets).catch(async (error) => {
    const rest = await loadPiecemeal(parse(text), errors);
    if (!errors.length) errors.push({ packet: 0, keys: [], message: messageOf(error) });
    return rest;
  });
  if (!source) return { errors, count: null };
  const { entities } = source;
  const clock = dates(questions.moments);
  return {
    errors,
    count: entities.values.length,
    references: questions.references.map(({ packet, text }) =>
      describeReference(entities, text.startsWith("#") ? packets[packet]?.id + text : text, clock),
    ),
    entities: questions.entities.map(({ packet, graphics, moments, track }) => {
      const entity = entities.getById(packets[packet].id);
      const all = [...dates(moments), ...clock];
      const times = { all, samples: dates(track.samples), between: dates(track.between) };
      return entity && describeEntity(entity, graphics, times);
    }),
  };
}

Object.assign(globalThis, { parseTimes, examine });
