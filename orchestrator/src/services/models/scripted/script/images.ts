/** Every format carries an image as base64 in a JSON string, alone or in a data URL, and a PNG's starts alike. */
const PNG = /(?:"|;base64,)(iVBORw0KGgo[\w+/]{21})/g;

/** What the step `@look` says: the size of each PNG that a request holds. */
export function describeImages(request: string): string {
  const sizes = [...request.matchAll(PNG)].map(([, start = ""]) => {
    const header = Buffer.from(start, "base64");
    return `${header.readUInt32BE(16)}×${header.readUInt32BE(20)}`;
  });
  return sizes.length === 0 ? "I have been shown no PNG." : `I have been shown a PNG of ${sizes.join(", and of ")}.`;
}
