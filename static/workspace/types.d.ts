// The JSON that the workspace's pages get from the server.

/** A kind of layer that the server can generate and verify. */
export interface Target {
  kind: string;
  label: string;
  /** The chat tool that generates it, as the policy names it. */
  tool: string;
  suffixes: string[];
  language: Language;
}

export type Language = "js" | "json";

/** The approval queue's page is given only `targets`. */
export interface Boot {
  user: { name: string };
  conversation: string | null;
  /** The token of the shared link, in the read-only view. */
  share: string | null;
  policy: Policy;
  frame_url: string;
  max_upload_bytes: number;
  targets: Target[];
}

export interface Policy {
  model: boolean;
  tools: string[];
  base_maps: string[];
  reviewer_approval: boolean;
  frame: string;
}

export interface Violation {
  message: string;
  hint: string;
  line: number | null;
  column: number | null;
  path: string | null;
}

export interface Findings {
  violations: Violation[];
  warnings: Violation[];
}

/** What happened when a generation ran on the globe. */
export interface Run {
  ok: boolean;
  entity_count: number | null;
  error: string;
  line: number | null;
  cause: string;
}

export interface Generation extends Findings {
  id: string;
  kind: string;
  origin: string;
  uses_model: boolean;
  intent: string;
  status: "proposed" | "running" | "verified" | "failed" | "error" | "stopped" | "rejected" | "expired";
  decided_by: string;
  proposed_intent: string;
  stage: string;
  attempt: number;
  max_attempts: number;
  notes: string[];
  error: string;
  name: string;
  description: string;
  entity_count: number | null;
  layer: string;
  build: number;
  run: Run | null;
  rating: string;
  successor: string | null;
  words: string;
  /** The "now" that this version was made for. It is null until the version is verified. */
  scenario_time: string | null;
  /** The files that this version was made from, each as it was then. */
  datasets: { id: string; name: string; version: number }[];
  expires: string;
  created: string;
}

export interface WaitingGeneration extends Generation {
  requester: string;
  base: string;
  given: string[];
}

export interface Message {
  id: number;
  role: "user" | "assistant" | "notice";
  text: string;
  html: string;
  client_id: string;
  state: "streaming" | "done" | "failed" | "stopped";
  stage: string;
  generation: string | null;
  action: { name: string; args: any } | null;
}

export interface Layer {
  id: string;
  name: string;
  kind: string;
  /** The id of the generation that it shows. */
  version: string;
  visible: boolean;
  /** From 0 to 1. */
  opacity: number;
  /** Whether it still shows an earlier version of a file that has been replaced. */
  outdated: boolean;
}

export interface ConsoleLine {
  level: string;
  text: string;
}

export interface Upload {
  id: string;
  name: string;
  format: string;
  rows: number;
  skipped: string[];
  skipped_count: number;
  /** In bytes. */
  size: number;
  version: number;
  /** Why an old file can no longer be read, or "". */
  error: string;
  /** The names of the layers that use it. */
  layers: string[];
}

export interface Uploaded {
  upload: Upload;
  generation: Generation | null;
  rebuilt: Generation[];
}

/** What the server asks about a file that can be read in more than one way. */
export interface Question {
  key: string;
  text: string;
  options: { value: string; label: string }[];
}

/** In bytes. A quota of null is no limit. */
export interface StorageUse {
  used: number;
  quota: number | null;
}

export interface Summary {
  id: string;
  title: string;
  archived: boolean;
  updated: string;
}

export interface State {
  title: string;
  archived: boolean;
  owner: string;
  revision: number;
  view: any;
  share_url: string | null;
  can_undo: boolean;
  can_redo: boolean;
  scenario_time: string | null;
  /** The bottom layer comes first. */
  layers: Layer[];
  uploads: Upload[];
}

export interface Snapshot extends State {
  messages: Message[];
  generations: Generation[];
}

export interface Example {
  title: string;
  kind: string;
  source: string;
  skill: string;
}

export interface Place {
  label: string;
  kind: string;
  longitude: number;
  latitude: number;
  height: number;
  rectangle: [number, number, number, number] | null;
  note: string;
}

/** The parts of the page that cards and panels act on. */
export interface Workspace {
  conversation: import("./conversation.js").Conversation;
  scene: import("./stage/scene.js").Scene;
  viewpoint: import("./stage/viewpoint.js").Viewpoint;
  source: import("./source/panel.js").SourcePanel;
}
