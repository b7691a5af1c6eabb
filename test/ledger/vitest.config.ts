import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.ts';

// The stage lives only inside a test, so the script that makes the fixture is run as one.
export default defineConfig({ test: { ...usual.test, projects: undefined, include: ['test/ledger/keep.ts'] } });
