/** A stored file that a person is sending to a task. Its sandbox may read it for that long, whoever it belongs to. */
export interface Grants {
  during<T>(taskId: string, fileId: string, work: () => Promise<T>): Promise<T>;
  has(taskId: string, fileId: string): boolean;
}

export function createGrants(): Grants {
  const open = new Set<{ taskId: string; fileId: string }>();
  return {
    during(taskId, fileId, work) {
      const grant = { taskId, fileId };
      open.add(grant);
      return work().finally(() => open.delete(grant));
    },
    has: (taskId, fileId) => [...open].some((grant) => grant.taskId === taskId && grant.fileId === fileId),
  };
}
