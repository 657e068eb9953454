import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { askScriptedModel, SCRIPTED_MODEL } from "./model.ts";

/** The scripted model as a provider of its own: `http.createServer(scriptedHandler)`. */
export async function scriptedHandler(request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (listModels(request, response, [SCRIPTED_MODEL])) return;
  await buffer(request).then(
    (body) => answerAsScripted(request, body, response),
    () => response.destroy(),
  );
}

/** False when the request is not for a list of models. */
export function listModels(request: IncomingMessage, response: ServerResponse, names: string[]): boolean {
  const [path = ""] = (request.url ?? "").split("?");
  const listings: Record<string, object> = {
    "/v1/models": { object: "list", data: names.map((id) => ({ id, object: "model" })) },
    "/v1beta/models": {
      models: names.map((name) => ({ name: `models/${name}`, supportedGenerationMethods: ["generateContent"] })),
    },
  };
  if (listings[path]) response.setHeader("content-type", "application/json").end(JSON.stringify(listings[path]));
  return path in listings;
}

export async function answerAsScripted(
  request: IncomingMessage,
  asked: Buffer,
  response: ServerResponse,
): Promise<void> {
  const gone = new AbortController();
  response.once("close", () => gone.abort());
  try {
    const { status, headers, body } = askScriptedModel(request.url ?? "", asked, gone.signal);
    response.writeHead(status, headers);
    for await (const chunk of body) await new Promise((written) => response.write(chunk, written));
    response.end();
  } catch {
    response.destroy();
  }
}
