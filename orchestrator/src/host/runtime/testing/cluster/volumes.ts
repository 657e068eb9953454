import { chmod, mkdir } from "node:fs/promises";
import { join } from "node:path";

export const STORAGE_CLASS = "folders";

/** With no provisioner, claims bind to folders that are made ahead, open to all as common provisioners leave them. */
export async function makeVolume(folder: string, name: string, storageClassName: string): Promise<object> {
  const path = join(folder, "volumes", name);
  await mkdir(path, { recursive: true });
  await chmod(path, 0o777);
  return {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name },
    spec: { storageClassName, capacity: { storage: "100Gi" }, accessModes: ["ReadWriteOnce"], hostPath: { path } },
  };
}
