import { useEffect, useEffectEvent } from "react";
import { toast } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import type { FileRef } from "../diff/rows.ts";

/** Shows the file that the address names, and takes it out of the address so that the same link works again. */
export function useLinkedFile(files: FileRef[] | undefined, show: (key: string) => void): void {
  const [key, setKey] = useSearchParam("file");
  const follow = useEffectEvent((key: string) => {
    if (files?.some((file) => file.key === key)) show(key);
    else toast.info("That file is not in this diff. Look for it in the task's commits.");
    setKey(null);
  });
  const loaded = files !== undefined;
  useEffect(() => {
    if (key !== null && loaded) follow(key);
  }, [key, loaded]);
}
