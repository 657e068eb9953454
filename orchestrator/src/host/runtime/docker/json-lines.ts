/** The engine streams events and progress as one JSON object a line. */
export async function* jsonLines<T>(stream: NodeJS.ReadableStream): AsyncGenerator<T> {
  let unfinished = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const lines = `${unfinished}${chunk}`.split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.trim()) yield JSON.parse(line);
  }
  if (unfinished.trim()) yield JSON.parse(unfinished);
}
