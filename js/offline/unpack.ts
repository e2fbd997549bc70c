/** Reads what `packed` wrote in workspace/page/export.py: JSON, gzipped, in base64. */
export function unpack<T>(text: string): Promise<T> {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return unpackBytes(bytes.buffer);
}

export function unpackBytes<T>(bytes: ArrayBuffer): Promise<T> {
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}
