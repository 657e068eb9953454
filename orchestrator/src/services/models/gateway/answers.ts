import type { ServerResponse } from "node:http";
import { type Complaint, causeOf, type Fault } from "./faults.ts";

// OpenCode retries any error that mentions a status or a rate limit, so this one names neither.
export const GAVE_UP = "The model provider cannot be used just now, so Deskhand stopped asking it.";

/** Answers with a fault that will not pass, in such a way that the agent does not send the request again. */
export function sendRefusal(response: ServerResponse, fault: Fault): void {
  if (fault.kind === "status" && isFitToPassOn(fault)) {
    // Agents read the provider's own words, to learn for one that the conversation has grown too long.
    sendJson(response, fault.status !== undefined && fault.status < 500 ? fault.status : 400, fault.body);
  } else {
    sendError(response, 400, GAVE_UP);
  }
}

const isFitToPassOn = (fault: Complaint) => fault.status !== 429 && causeOf(fault) !== "address";

/** In a shape that the clients of all four formats read. */
export function errorBody(message: string, code?: string): string {
  return JSON.stringify({ type: "error", error: { type: "deskhand_gateway", code, message } });
}

export function sendError(response: ServerResponse, status: number, message: string, waitSeconds?: number): void {
  sendJson(response, status, errorBody(message), waitSeconds);
}

export function sendJson(response: ServerResponse, status: number, body: string, waitSeconds?: number): void {
  const retry = waitSeconds === undefined ? { "x-should-retry": "false" } : { "retry-after": String(waitSeconds) };
  response.writeHead(status, { "content-type": "application/json", ...retry }).end(body);
}
