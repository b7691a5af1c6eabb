import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Stage } from 'aws-cdk-lib';
import { Code } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { SETTINGS_FILE } from '../lambdas/settings/names.ts';
import type { SettingsInput } from '../lambdas/settings/schema.ts';
import { type ArchitectureName, DIST, FUNCTIONS, type FunctionName, PACKAGE_ROOT } from './dist.ts';

/** What sets one deployment's assets apart from another's. */
export interface AssetContents {
  /** Decides which of sharp's binaries go in. */
  readonly architecture: ArchitectureName;
  /** The settings as written. The functions parse them again. */
  readonly input: SettingsInput;
}

function copyBuilt(from: string, to: string): void {
  if (!existsSync(from)) throw new Error(`${from} has not been built. Run \`npm run build\` in ${PACKAGE_ROOT}.`);
  cpSync(from, to, { recursive: true });
}

/** Puts a function's bundle, its binaries and the settings in one folder, as Lambda will unpack them. */
export function stageAsset(scope: Construct, name: FunctionName, { architecture, input }: AssetContents): Code {
  const folder = resolve(Stage.of(scope)?.outdir ?? 'cdk.out', 'staging', scope.node.addr);
  rmSync(folder, { recursive: true, force: true });
  copyBuilt(DIST.bundle(name), folder);
  if (FUNCTIONS[name].needsSharp) {
    copyBuilt(join(DIST.sharp(architecture), 'node_modules'), join(folder, 'node_modules'));
  }
  writeFileSync(join(folder, SETTINGS_FILE), JSON.stringify(input));
  return Code.fromAsset(folder);
}
