/** A task's id, or a project's id or name. */
export interface About {
  task?: string;
  project?: string;
  /** Looked up earlier, for something that is now gone. */
  place?: Place;
}

/** Where an entry of the audit log belongs. */
export interface Place {
  taskId?: string;
  projectId?: string;
  where?: string;
}

export type Action = `${string}.${string}`;

/** Records what the caller of a route or socket did. The text is a sentence, and never holds a secret. */
export type Audit = (action: Action, text: string, about?: About) => Promise<void>;
