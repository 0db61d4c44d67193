// The API reference, drawn from the OpenAPI schema. Swagger UI would fail the checks of contrast and
// keyboard use that every other page passes.
import { api } from "../common/api.js";
import { withCodeSpans } from "../common/code-spans.js";
import { byId } from "../common/dom.js";
import { html, render, when } from "../vendor/lit-html.js";

/** @typedef {Record<string, any>} Schema */
/** @typedef {{ name: string, schema: Schema, required?: boolean, description?: string }} Field */
/** @typedef {{ path: string, method: string, operation: Schema }} Endpoint */

/** @type {Record<string, string>} */
const TONES = { get: "info", post: "success", put: "warning", patch: "warning", delete: "danger" };
const MAX_DEPTH = 2;

const specification = await api("GET", byId("a", "schema").href).catch((error) => {
  show(html`<p class="notice danger">${error.message}</p>`);
  throw error;
});

/** Puts content in the place of the spinner. @param {unknown} content */
function show(content) {
  byId("div", "reference").replaceChildren();
  render(content, byId("div", "reference"));
}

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
    return html`<tr>
      <th scope="row">
        <code>${field.name}</code>${when(field.required, () => html`<small class="muted"> required</small>`)}
      </th>
      <td class="muted">${typeName(schema)}</td>
      <td>${withCodeSpans(field.description ?? (schema.enum ? "" : (schema.description ?? "")))}</td>
    </tr>`;
  });
  return html`<div>
    <h3>${title}</h3>
    ${when(rows.length, () => html`<table class="table"><tbody>${rows}</tbody></table>`)}
  </div>`;
}

/**
 * @param {string} title
 * @param {Schema} body The body of a request or of a response.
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
  return html`<details class="endpoint">
    <summary>
      <span class="badge ${TONES[method]}">${method.toUpperCase()}</span>
      <strong class="mono">${path}</strong>
      <span class="muted">${withCodeSpans(purpose)}</span>
    </summary>
    <div class="stack">
      ${more.map((/** @type {string} */ text) => html`<p>${withCodeSpans(text)}</p>`)}
      ${when(parameters, () => table("Parameters", parameters))}
      ${when(requestBody, () => bodyTable("Request", requestBody, true))}
      ${Object.entries(responses).map(([status, response]) => bodyTable(`Answer ${status}`, response, false))}
    </div>
  </details>`;
}

/** @type {Endpoint[]} */
const endpoints = Object.entries(specification.paths).flatMap(([path, operations]) =>
  Object.entries(operations).map(([method, operation]) => ({ path, method, operation })),
);
const resources = Map.groupBy(endpoints, ({ path }) => path.replace("/api", "").split("/")[1]);
const sections = [...resources].map(
  ([name, group]) =>
    html`<section class="resource">
      <h2>${name}</h2>
      <div class="card flush">${group.map(entry)}</div>
    </section>`,
);
show(sections);
