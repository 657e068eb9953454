import * as z from "zod";
import { plainWords } from "./faults.ts";
import type { Permission } from "./roles.ts";

// Here, because every program that has a route loads this, whatever else its bundler leaves out.
z.config({ customError: plainWords });

/** `about` is `installation`, `self`, `account`, or the parameter of the path that names the thing. */
export interface Rule<About extends string = string> {
  permission: Permission;
  about: About;
}

/** Who may call a route or open a socket. There is no default. */
export type Access<About extends string = string> = Rule<About> | "public";

export const may = <const About extends string>(permission: Permission, about: About): Rule<About> => ({
  permission,
  about,
});

/** One HTTP route under `/api/v1`. The server, the OpenAPI document and the client are all derived from these. */
export interface Route {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  summary: string;
  access: Access;
  query?: z.ZodType;
  body?: z.ZodType;
  /** The body is a file's bytes, which the handler reads as a stream. */
  upload?: true;
  /** A schema for JSON, or the media type of a reply that is not JSON. */
  response: z.ZodType | string;
}

export const API_PREFIX = "/api/v1";

export function route<const R extends Route>(shape: R): R {
  return shape;
}

type ParamNames<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamNames<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export type ParamsOf<R extends { path: string }> = Record<ParamNames<R["path"]>, string>;
export type ResponseOf<R extends Route> = R["response"] extends z.ZodType ? z.output<R["response"]> : never;

export const Done = z.object({ ok: z.literal(true) });

/** The body of every reply with a status of 400 or more. `details` depends on the code. */
export const Failure = z.object({
  error: z.object({ code: z.string(), message: z.string(), details: z.unknown().optional() }),
});
export type Failure = z.infer<typeof Failure>;

export const Timestamp = z.iso.datetime();
export const Commit = z.string().regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/, "Give a commit's full id");
