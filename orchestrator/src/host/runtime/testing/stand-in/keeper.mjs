// Stands in for desk, so that the runtime's tests see the link as plain bytes: whatever comes in goes back.
import { createServer } from "node:net";

createServer((link) => link.on("error", () => {}).pipe(link)).listen("/run/desk/link.sock");
console.log("keeper is listening");
