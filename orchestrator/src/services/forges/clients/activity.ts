import type { Person } from "./client.ts";

// What people do in a repository's issues and pull requests. Times are milliseconds by the forge's own clock.

export interface TopicKey {
  kind: "issue" | "pull";
  number: number;
}

/** An issue or a pull request. */
export interface Topic extends TopicKey {
  url: string;
  title: string;
  text: string;
  /** Null for an account that was deleted. */
  author: Person | null;
  labels: string[];
  open: boolean;
  createdAt: number;
  updatedAt: number;
}

export interface Comment {
  /** As that of a `Remark`. */
  id: string;
  author: Person;
  text: string;
  /** The file and line that it is on, in a review. */
  place?: string;
  at: number;
  /** Null where the API does not tell. */
  updatedAt: number | null;
}

export interface Labelling {
  id: string;
  label: string;
  by: Person | null;
  at: number;
}

/** A change of a topic's title or text. */
export interface Edit {
  by: Person | null;
  at: number;
}

export interface Activity {
  /** Those that were updated since then, or with null, those that are open. `more` if some were left unread. */
  topics(path: string, since: Date | null): Promise<{ items: Topic[]; more: boolean }>;
  comments(path: string, topic: TopicKey): Promise<Comment[]>;
  /** Each time that a label was put on an issue, oldest first. */
  labellings(path: string, number: number): Promise<Labelling[]>;
  /** Null where the API does not tell. */
  edits(path: string, topic: TopicKey): Promise<Edit[] | null>;
  /** Adds a comment, or with an id, replaces its text. Returns its id. */
  write(path: string, topic: TopicKey, text: string, id: string | null): Promise<string>;
}

/** The forge's own number in a comment's id. */
export const numberIn = (id: string): number => Number(id.replace(/^\D+/, ""));

export const placeAt = (path: string, line: number | null | undefined): string => (line ? `${path}:${line}` : path);
