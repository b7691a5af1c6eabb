import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { DIST } from '../../infra/dist.ts';

it('ships no module that imports a package which is not installed with the bridge', () => {
  const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const installed = Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies });
  const imports = readdirSync(DIST.library, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.js'))
    .flatMap((file) =>
      [
        ...readFileSync(join(DIST.library, file), 'utf8').matchAll(
          /(?:\bfrom |\bimport[ (])['"]((?:@[\w-]+\/)?[\w:-]+)[\w/.-]*['"]/g,
        ),
      ].map(([, name]) => ({ file, name })),
    );
  expect(imports.length).toBeGreaterThan(100);
  expect(
    imports.filter(({ name }) => !isBuiltin(name) && !name.startsWith('node:') && !installed.includes(name)),
  ).toEqual([]);
});
