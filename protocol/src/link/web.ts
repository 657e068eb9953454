import * as z from "zod";

/** A POST to the outward service `web` itself: fail the held requests to these hosts. Those that had any come back. */
export const STOP_WAITING = "/stop-waiting";

export const HeldHosts = z.object({ hosts: z.array(z.string().max(300)).max(100) });
export type HeldHosts = z.infer<typeof HeldHosts>;
