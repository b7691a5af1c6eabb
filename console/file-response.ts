/** Safari plays a video, and other browsers seek in it, only if the server sends the part that they ask for. */
export function fileResponse(file: Buffer, type: string, range = '', isFinal = true): Response {
  const caching = isFinal ? 'private, max-age=3600' : 'no-store';
  const headers = { 'content-type': type, 'cache-control': caching, 'accept-ranges': 'bytes' };
  const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(range) ?? [];
  const [start, end] = [Number(from), Math.min(Number(to || file.length), file.length - 1)];
  if (from === undefined || start > end) return new Response(new Uint8Array(file), { headers });
  return new Response(new Uint8Array(file.subarray(start, end + 1)), {
    status: 206,
    headers: { ...headers, 'content-range': `bytes ${start}-${end}/${file.length}` },
  });
}
