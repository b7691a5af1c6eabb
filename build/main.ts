import { parseArgs } from 'node:util';
import { bundleBrowserCode } from './browser.ts';
import { bundleFunctions } from './bundles.ts';
import { copyFonts } from './fonts.ts';
import { compileLibrary } from './library.ts';
import { installSharp } from './sharp.ts';

// cdk.json builds the functions before each synth, so that a checkout never deploys stale bundles.
const { values } = parseArgs({ options: { 'functions-only': { type: 'boolean' } } });

copyFonts();
await Promise.all([bundleFunctions(), installSharp()]);
if (!values['functions-only']) {
  await bundleBrowserCode();
  compileLibrary();
}
