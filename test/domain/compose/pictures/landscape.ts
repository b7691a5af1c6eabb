import sharp from 'sharp';

const SKIES = [
  ['#2b1b54', '#e2566b', '#ffc477'],
  ['#0b3d5c', '#3f9bb5', '#e9f3e4'],
  ['#3d1f2f', '#c9552f', '#f7d98b'],
  ['#101638', '#4b4e9e', '#f0a7b8'],
] as const;

/**
 * Draws hills under a sky as a PNG. Each `seed` gives a different picture. It uses raw pixels, as SVG input is
 * disabled.
 */
export function landscape(seed: number, width: number, height: number): Promise<Buffer> {
  const [top, middle, glow] = (SKIES[seed % SKIES.length] ?? SKIES[0]).map((hex) => [
    ...Buffer.from(hex.slice(1), 'hex'),
  ]);
  const mix = (a: number[] = [], b: number[] = [], t: number) => a.map((value, i) => value + ((b[i] ?? 0) - value) * t);
  const sky = Array.from({ length: height }, (_, y) => {
    const t = Math.min(1, y / (height * 0.62));
    return t < 0.6 ? mix(top, middle, t / 0.6) : mix(middle, glow, (t - 0.6) / 0.4);
  });
  const hills = [0.25, 0.5, 0.72, 0.95].map((depth) => mix(mix(middle, top, depth), [8, 8, 20], depth * 0.55));
  const light = mix(glow, [255, 255, 255], 0.6);
  const sun = { x: width * (0.25 + ((seed * 0.37) % 0.5)), y: height * 0.4, radius: Math.min(width, height) * 0.09 };

  const pixels = Buffer.alloc(width * height * 3);
  for (let x = 0; x < width; x++) {
    const ridges = hills.map((_, layer) => {
      const t = (x / 260) * (1 - layer * 0.15) + seed * 7 + layer * 3;
      return height * (0.56 + layer * 0.11 + 0.035 * Math.sin(t) + 0.015 * Math.sin(t * 2.7));
    });
    for (let y = 0, layer = -1; y < height; y++) {
      while (y > (ridges[layer + 1] ?? height)) layer++;
      const isSun = (x - sun.x) ** 2 + (y - sun.y) ** 2 < sun.radius ** 2;
      pixels.set(hills[layer] ?? (isSun ? light : sky[y]) ?? [], (y * width + x) * 3);
    }
  }
  return sharp(pixels, { raw: { width, height, channels: 3 } })
    .blur(0.8)
    .png()
    .toBuffer();
}
