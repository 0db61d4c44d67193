// The JSON that the workspace's pages get from the server.

export type Kind = "script" | "czml";

export interface Boot {
  user: { name: string };
  conversation: string | null;
  /** Set in the read-only view. */
  share: string | null;
  policy: Policy;
  frame_url: string;
  max_upload_bytes: number;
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

/** What happened on the globe. */
export interface Run {
  ok: boolean;
  entity_count: number | null;
  error: string;
  line: number | null;
  cause: string;
}

export interface Generation extends Findings {
  id: string;
  kind: Kind;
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

export interface SceneEntry {
  layer: string;
  version: string;
  visible: boolean;
}

export interface Upload {
  id: string;
  name: string;
  format: string;
  rows: number;
  skipped: string[];
  skipped_count: number;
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
  scene: SceneEntry[];
  uploads: Upload[];
}

export interface Example {
  title: string;
  kind: Kind;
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
