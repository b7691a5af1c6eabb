/** A set of code points, with one bit for each. */
export class CharacterSet {
  constructor(readonly bits: Uint8Array) {}

  static of(codePoints: number[]): CharacterSet {
    const bits = new Uint8Array((codePoints.reduce((a, b) => Math.max(a, b), 0) >> 3) + 1);
    for (const codePoint of codePoints) bits[codePoint >> 3] = (bits[codePoint >> 3] ?? 0) | (1 << (codePoint & 7));
    return new CharacterSet(bits);
  }

  has(character: string): boolean {
    const codePoint = character.codePointAt(0) ?? 0;
    return ((this.bits[codePoint >> 3] ?? 0) & (1 << (codePoint & 7))) !== 0;
  }
}
