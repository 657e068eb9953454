import type { Person } from "@deskhand/protocol";
import { useEffect, useState } from "react";
import { useEvents, useMe } from "../../data/index.ts";

/** The other people who have this task open. They see this person for as long as the hook is mounted. */
export function useWatchers(taskId: string): Person[] {
  const events = useEvents();
  const me = useMe().data;
  const [people, setPeople] = useState<Person[]>([]);
  useEffect(() => {
    if (!me?.team) return;
    const unsubscribe = events.subscribe((event) => {
      if (event.type === "watching" && event.taskId === taskId) setPeople(event.people);
      if (event.type === "connection") setPeople([]);
    });
    const unfollow = events.follow(taskId);
    return () => {
      unsubscribe();
      unfollow();
      setPeople([]);
    };
  }, [events, taskId, me?.team]);
  return people.filter(({ id }) => id !== me?.person.id);
}
