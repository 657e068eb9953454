// Runs in a sandbox: a small app that refuses other hosts and origins, as dev servers do, and notes all that it is sent.
import { createHash } from "node:crypto";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";

const [port, host] = process.argv.slice(2);
const own = `localhost:${port}`;

function isOwn({ url, headers }) {
  appendFileSync("/tmp/requests", `${JSON.stringify({ url, headers })}\n`);
  return headers.host === own && [undefined, `http://${own}`].includes(headers.origin);
}

const page = (cookie = "nobody") => `<!doctype html>
<html lang="en"><meta name="viewport" content="width=device-width"><title>Shop</title>
<body style="font: 16px system-ui; margin: 2rem"><main><h1>Shop on ${port}</h1><p>Cookie: ${cookie}</p>
<form method="post" action="/sign-in"><button>Sign in</button></form></main></body></html>`;

createServer(async (request, response) => {
  if (!isOwn(request)) return response.writeHead(403).end("Blocked host");
  if (request.url === "/sign-in") {
    const cookie = "user=ada; Domain=localhost; Path=/; SameSite=Strict; HttpOnly";
    return response.writeHead(303, { location: `http://${own}/account`, "set-cookie": cookie }).end();
  }
  if (request.url === "/upload") {
    const hash = createHash("sha256");
    for await (const chunk of request) hash.update(chunk);
    return response.end(hash.digest("hex"));
  }
  if (request.url === "/events")
    return response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
  response.writeHead(200, { "content-type": "text/html", "x-frame-options": "DENY" }).end(page(request.headers.cookie));
})
  .on("upgrade", (request, socket) => {
    socket.on("error", () => {});
    if (!isOwn(request)) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const key = `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = `Sec-WebSocket-Accept: ${createHash("sha1").update(key).digest("base64")}`;
    const head = `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n${accept}\r\n\r\n`;
    socket.write(`${head}\x81\x05hello`, "latin1");
    socket.resume();
  })
  .listen(Number(port), host);
