/** Text that matches these is always secret. Meta's error messages can quote whole media URLs and tokens. */
const SECRET_PATTERNS: [RegExp, string][] = [
  [/https?(?::|%3A)\S*(?:X-Amz-|access_token|\/media\/|%2Fmedia%2F)\S*/gi, '[address]'],
  // Behind CloudFront the random key is the whole secret, with or without its scheme and host.
  [/(?<!\S)\S*media(?:\\?\/|%2F)[\da-f]{8}\S*/gi, '[address]'],
  [/\b(?:X-Amz-[\w-]+|\w*_token|appsecret_proof|api_key|signature)(?:=|%3D)[^\s&"']+/gi, '[secret]'],
  [/\b(?:EAA|IGAA|IGQV)[\w-]{8,}/g, '[secret]'],
];

/** A message may quote only part of a secret, so any fragment of this length is also removed. */
const MIN_FRAGMENT_LENGTH = 12;

/** Removes secrets from other services' text before it is logged, stored or shown. */
export class Redactor {
  readonly #secrets = new Set<string>();

  learn(secret: string): void {
    this.#secrets.add(secret);
  }

  clean(text: string): string {
    let clean = SECRET_PATTERNS.reduce((result, [pattern, mask]) => result.replace(pattern, mask), text);
    for (const secret of this.#secrets) {
      clean = clean.replace(/[\w.~+/=|%-]{12,}/g, (word) => (sharesFragment(word, secret) ? '[secret]' : word));
      if (secret.length >= 6) clean = clean.replaceAll(secret, '[secret]');
    }
    return clean;
  }
}

function sharesFragment(word: string, secret: string): boolean {
  for (let at = 0; at + MIN_FRAGMENT_LENGTH <= word.length; at++)
    if (secret.includes(word.slice(at, at + MIN_FRAGMENT_LENGTH))) return true;
  return false;
}
