const LOGS = 3;
const TEXT = 4;

/**
 * What a build's commands printed, from one of BuildKit's progress messages, which is a `StatusResponse` in Protocol
 * Buffers. dockerode's own reader leaves that text in base64.
 */
export function buildKitOutput(message: string): string {
  const logs = fieldsOf(Buffer.from(message, "base64"), LOGS);
  return Buffer.concat(logs.flatMap((log) => fieldsOf(log, TEXT))).toString();
}

/** The values of one field that holds bytes or messages. These messages have only such fields, and whole numbers. */
function fieldsOf(message: Buffer, wanted: number): Buffer[] {
  let at = 0;
  const number = (): number => {
    const byte = message[at++] ?? 0;
    return byte < 128 ? byte : byte - 128 + 128 * number();
  };
  const values: Buffer[] = [];
  while (at < message.length) {
    const [key, length] = [number(), number()];
    if (key % 8 !== 2) continue;
    if (key >> 3 === wanted) values.push(message.subarray(at, at + length));
    at += length;
  }
  return values;
}
