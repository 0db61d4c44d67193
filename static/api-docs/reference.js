// The API reference, drawn from the OpenAPI schema. Swagger UI would fail the checks of contrast and
// keyboard use that every other page passes.
import { api } from "../common/api.js";
import { byId, el, fill, withCode } from "../common/dom.js";

/** @typedef {Record<string, any>} Schema */
/** @typedef {{ name: string, schema: Schema, required?: boolean, description?: string }} Field */
/** @typedef {{ path: string, method: string, operation: Schema }} Endpoint */

/** @type {Record<string, string>} */
const TONES = { get: "info", post: "success", put: "warning", patch: "warning", delete: "danger" };
const MAX_DEPTH = 2;

const specification = await api("GET", byId("a", "schema").href).catch((error) => {
  fill(byId("div", "reference"), el("p", { class: "notice danger" }, error.message));
  throw error;
});

/**
 * Follows references. A choice, as between a value and a blank, is shown as its first option.
 * @param {Schema} schema
 * @returns {Schema}
 */
function resolve({ $ref, allOf, oneOf, ...own }) {
  const target = $ref ? specification.components.schemas[$ref.split("/").at(-1)] : (allOf ?? oneOf)?.[0];
  return target ? { ...resolve(target), description: undefined, ...own } : own;
}

/**
 * @param {Schema} schema
 * @returns {string}
 */
function typeName({ enum: values, items, format, type, nullable }) {
  const name =
    values?.map(JSON.stringify).join(" | ") ?? (items ? `list of ${typeName(resolve(items))}` : type);
  return [name ?? "any", format && `(${format})`, nullable && "or null"].filter(Boolean).join(" ");
}

/**
 * An object's fields, followed each by its own under a dotted name.
 * @param {Schema} schema
 * @returns {Field[]}
 */
function fieldsOf(schema, prefix = "", depth = 0) {
  const { items, properties = {}, required = [] } = resolve(schema);
  if (items) return fieldsOf(items, `${prefix.slice(0, -1)}[].`, depth);
  return Object.entries(properties).flatMap(([name, field]) => [
    { name: prefix + name, schema: field, required: required.includes(name) },
    ...(depth < MAX_DEPTH ? fieldsOf(field, `${prefix}${name}.`, depth + 1) : []),
  ]);
}

/**
 * @param {string} title
 * @param {Field[]} fields
 */
function table(title, fields) {
  const rows = fields.map((field) => {
    const schema = resolve(field.schema);
    return el(
      "tr",
      {},
      el(
        "th",
        { scope: "row" },
        el("code", {}, field.name),
        field.required && el("small", { class: "muted" }, " required"),
      ),
      el("td", { class: "muted" }, typeName(schema)),
      el("td", {}, ...withCode(field.description ?? (schema.enum ? "" : (schema.description ?? "")))),
    );
  });
  return el(
    "div",
    {},
    el("h3", {}, title),
    rows.length > 0 && el("table", { class: "table" }, el("tbody", {}, ...rows)),
  );
}

/**
 * @param {string} title
 * @param {Schema} body A request's or a response's.
 * @param {boolean} isRequest
 */
function bodyTable(title, { content = {} }, isRequest) {
  const [type, media] = Object.entries(content)[0] ?? ["no content", { schema: {} }];
  const fields = fieldsOf(media.schema).map((field) => ({ ...field, required: isRequest && field.required }));
  return table(`${title} · ${type}`, fields);
}

/** @param {Endpoint} endpoint */
function entry({ path, method, operation: { description = "", parameters, requestBody, responses } }) {
  const [purpose, ...more] = description.split("\n\n");
  const summary = el(
    "summary",
    {},
    el("span", { class: `badge ${TONES[method]}` }, method.toUpperCase()),
    el("strong", { class: "mono" }, path),
    el("span", { class: "muted" }, ...withCode(purpose)),
  );
  const details = el(
    "div",
    { class: "stack" },
    ...more.map((/** @type {string} */ text) => el("p", {}, ...withCode(text))),
    parameters && table("Parameters", parameters),
    requestBody && bodyTable("Request", requestBody, true),
    ...Object.entries(responses).map(([status, response]) => bodyTable(`Answer ${status}`, response, false)),
  );
  return el("details", { class: "endpoint" }, summary, details);
}

/** @type {Endpoint[]} */
const endpoints = Object.entries(specification.paths).flatMap(([path, operations]) =>
  Object.entries(operations).map(([method, operation]) => ({ path, method, operation })),
);
const resources = Map.groupBy(endpoints, ({ path }) => path.replace("/api", "").split("/")[1]);
const sections = [...resources].map(([name, group]) =>
  el(
    "section",
    { class: "resource" },
    el("h2", {}, name),
    el("div", { class: "card flush" }, ...group.map(entry)),
  ),
);
fill(byId("div", "reference"), ...sections);
