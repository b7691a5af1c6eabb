import { chmodSync, cpSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Stage } from 'aws-cdk-lib';
import { Code } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { FONT_FOLDER } from '../lambdas/domain/compose/pictures/font-files.ts';
import type { BrandFiles } from '../lambdas/domain/settings/brand-files.ts';
import { SETTINGS_FILE } from '../lambdas/domain/settings/constants.ts';
import type { SettingsInput } from '../lambdas/domain/settings/schema.ts';
import { type ArchitectureName, DIST, FUNCTIONS, type FunctionName, PACKAGE_ROOT } from './dist.ts';

/** The parts of a function's asset that differ between deployments. */
export interface AssetContents {
  /** Decides which of sharp's binaries go in. */
  readonly architecture: ArchitectureName;
  /** The settings as written, which the functions parse again. The relay has none. */
  readonly input?: SettingsInput;
  /** Where the logo and the extra fonts are on this machine. */
  readonly brand?: BrandFiles;
}

function copyBuilt(from: string, to: string): void {
  if (!existsSync(from)) throw new Error(`${from} has not been built. Run \`npm run build\` in ${PACKAGE_ROOT}.`);
  cpSync(from, to, { recursive: true });
}

/** Copies the logo and fonts into the asset, and returns settings that point to the copies. */
function withBrand(folder: string, { input, brand }: AssetContents): SettingsInput | undefined {
  if (!input || !brand || (!brand.logo && brand.fonts.length === 0)) return input;
  const copy = (file: string, into: string) => {
    const name = `brand/${into}/${basename(file)}`;
    cpSync(file, join(folder, name), { dereference: true });
    return name;
  };
  const logo = brand.logo && copy(brand.logo, 'logo');
  const fonts = brand.fonts.map((file, index) => copy(file, `font-${index + 1}`));
  return { ...input, brand: { ...input.brand, logo, fonts } };
}

/** File modes go into the asset's zip, and Lambda runs as another user. A strict umask would lock that user out. */
function makeReadable(folder: string): void {
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }))
    chmodSync(join(entry.parentPath, entry.name), entry.isDirectory() ? 0o755 : 0o644);
}

/** Puts a function's bundle, its binaries, its fonts and the settings in one folder, as Lambda will unpack them. */
export function stageAsset(scope: Construct, name: FunctionName, contents: AssetContents): Code {
  const folder = resolve(Stage.of(scope)?.outdir ?? 'cdk.out', 'staging', scope.node.addr);
  rmSync(folder, { recursive: true, force: true });
  copyBuilt(DIST.bundle(name), folder);
  const { rendersImages } = FUNCTIONS[name];
  if (rendersImages) {
    copyBuilt(join(DIST.sharp(contents.architecture), 'node_modules'), join(folder, 'node_modules'));
    copyBuilt(DIST.fonts, join(folder, FONT_FOLDER));
  }
  const input = rendersImages ? withBrand(folder, contents) : contents.input;
  if (input) writeFileSync(join(folder, SETTINGS_FILE), JSON.stringify(input));
  makeReadable(folder);
  return Code.fromAsset(folder);
}
