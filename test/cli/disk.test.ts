import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { canRun, createCliHarness, start, until, untilPolled } from './cli-harness.ts';

/** These tests use Linux tools to watch the disk, and to make it fail. */

test.skipIf(!canRun('strace', '-e', 'trace=none', 'true'))(
  'every write to the ledger is synced before media_publish is sent, so a power cut cannot repeat the post',
  async () => {
    const { folder, env, cli, post, feed } = await createCliHarness();
    await cli('publish', String((await post('Synced')).id));
    const trace = join(folder, 'trace');
    const wrapper = ['strace', '-y', '-s', '4200', '-o', trace, '-e', 'trace=pwrite64,fsync,fdatasync,write,writev'];
    await start(folder, ['run', '--once', '--data', 'ledger'], { env, wrapper }).done;
    expect(feed()).toHaveLength(1);

    const calls = readFileSync(trace, 'utf8').split('\n');
    const sentAt = calls.findIndex((call) => /POST \S+media_publish HTTP/.test(call));
    expect(sentAt).toBeGreaterThan(0);
    const onLog = calls.slice(0, sentAt).filter((call) => call.includes('ledger.sqlite-wal>'));
    expect(onLog.join()).toContain('#publishing');
    expect(onLog.at(-1)).toMatch(/^f(?:data)?sync/);
  },
);

test.skipIf(!canRun('prlimit', '--version'))(
  'on a full disk `run` says so and keeps running, and the post goes out once there is space',
  async () => {
    const { folder, env, begin, post, feed, json, instagram } = await createCliHarness({ forum: { pollEvery: '1s' } });
    const running = begin('run', '--port', '0');
    await untilPolled(instagram);
    const limitFiles = (bytes) => execFileSync('prlimit', [`--pid=${running.pid}`, `--fsize=${bytes}:`]);

    limitFiles(0);
    await post('Written while the disk was full');
    await until(() => running.output.stderr.includes('The disk is full'));
    const paused = await start(folder, ['pause', '--data', 'ledger'], { env, wrapper: ['prlimit', '--fsize=0'] }).done;
    expect(paused).toMatchObject({ code: 1, stderr: expect.stringMatching(/ledger\.sqlite .*The disk is full/) });
    expect(feed()).toEqual([]);

    limitFiles('unlimited');
    await until(() => running.output.stderr.includes('"published"'));
    expect(feed()).toHaveLength(1);
    expect((await running.stop()).code).toBe(0);
    expect(await json('jobs')).toMatchObject([{ state: 'published' }]);
  },
);

test.skipIf(!canRun('unshare', '--map-root-user', '--mount', 'true'))(
  'on a read-only disk `run` says so and publishes nothing, and nothing is lost',
  async () => {
    const { folder, env, cli, post, feed } = await createCliHarness();
    await cli('publish', String((await post('Patient')).id));
    const readOnly = 'mount --bind -o ro ledger ledger && exec "$@"';
    const wrapper = ['unshare', '--map-root-user', '--mount', 'sh', '-c', readOnly, 'sh'];
    const refused = await start(folder, ['run', '--port', '0', '--data', 'ledger'], { env, wrapper }).done;
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('The disk is read-only') });
    expect(feed()).toEqual([]);
    await cli('run', '--once');
    expect(feed()).toHaveLength(1);
  },
);
