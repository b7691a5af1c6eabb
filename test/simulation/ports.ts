import { describeReason } from '../../lambdas/domain/language/reason.ts';
import type { Http } from '../../lambdas/services/http/http.ts';
import type { ChangeCountStore } from '../../lambdas/services/ledger/change-counts.ts';
import { type Table, withPut } from '../../lambdas/services/ledger/table.ts';
import type { MediaHost } from '../../lambdas/services/media-host.ts';
import type { Queue } from '../../lambdas/services/queue.ts';
import type { SecretStore } from '../../lambdas/services/secrets.ts';
import { toHttpResponse } from '../direct-http.ts';
import type { Instance } from './instance.ts';
import { type HttpCall, jobIn } from './recording.ts';
import type { World } from './world.ts';

/** The ports of one instance. They go through `Instance.call`, which injects the faults. */

export const AWS_LATENCY = 30;
const HTTP_LATENCY = 900;

export function tableOf(instance: Instance): Table {
  const { table, recording, now, trace } = instance.world;
  return {
    get: (pk) => instance.call(`get ${pk}`, AWS_LATENCY, () => table.get(pk)),
    query: (range, page) => instance.call('query', AWS_LATENCY, () => table.query(range, page)),
    count: (range) => instance.call('count', AWS_LATENCY, () => table.count(range)),
    scan: (prefix, states) => table.scan(prefix, states),
    put(item) {
      const job = jobIn(item);
      const name = `put ${item.pk}${job ? ` ${job.version === 1 ? 'new' : job.status.state}` : ''}`;
      return instance.call(name, AWS_LATENCY, async () => {
        const isWritten = await table.put(item);
        if (isWritten) recording.recordWrite(item, job, now(), instance.invocation);
        if (trace) {
          const detail = job?.leasedUntil ? ' (leased)' : job ? ` (${describeReason(job.reason)})` : '';
          instance.log(name + (isWritten ? detail : ' has a version conflict'));
        }
        return isWritten;
      });
    },
  };
}

/** The table with no latency and no faults. */
export const instantTableOf = ({ table }: World): Table => withPut(table, (item) => table.put(item));

function recordDeletions({ instagram, accounts, recording, now }: World): void {
  for (const { id, deleted } of accounts.flatMap(({ id }) => [...instagram.feed(id), ...instagram.stories(id)])) {
    if (deleted && !recording.deletedAt.has(id) && !recording.deletedByHand.has(id)) recording.deletedAt.set(id, now());
  }
}

/** Sends requests directly to the forum, Instagram or the relay's bucket. */
export function httpOf(instance: Instance): Http {
  const { world } = instance;
  const { forum, instagram, bucket, scenario, now, trace } = world;
  return async ({ method, url: address, headers = {}, body }) => {
    const url = new URL(address);
    const { host, pathname: path } = url;
    const service = host === 'forum.test' ? 'forum' : host === 'bucket.test' ? 'bucket' : 'instagram';
    const text = typeof body === 'string' ? body : '';
    const httpCall: HttpCall = { service, method, path, body: text, sentAt: now() };
    instance.invocation.httpCalls.push(httpCall);

    const name = `${method} ${host}${path}`;
    const latency = service === 'instagram' && world.isFaultPhase ? scenario.instagramLatency : HTTP_LATENCY;
    const response = await instance.call(name, latency, async () => {
      const result =
        service === 'bucket'
          ? { status: bucket.upload(address, headers['content-type'] ?? '', body as Buffer), headers: {}, body: '' }
          : await (service === 'forum' ? forum : instagram).handle({
              method,
              url,
              headers,
              body: Buffer.isBuffer(body) ? body : text,
            });
      if (method === 'DELETE') recordDeletions(world);
      if (trace) {
        const shown = result !== 'dropped' && service === 'instagram' ? result.body.toString().slice(0, 110) : '';
        instance.log(`${name} -> ${result === 'dropped' ? result : result.status} ${shown}`);
      }
      return result;
    });
    if (response === 'dropped') throw new Error('The other side closed the connection.');
    const { status } = response;
    Object.assign(httpCall, {
      respondedAt: now(),
      status,
      headers: response.headers,
      responseBody: response.body.toString(),
    });
    return toHttpResponse(response);
  };
}

export const queueOf = (instance: Instance, onSent: () => void): Queue => ({
  send: (message, group, deduplicationId) =>
    instance.call('send', AWS_LATENCY, () => instance.world.queue.send(message, group, deduplicationId).then(onSent)),
});

export const bucketOf = (instance: Instance): MediaHost => ({
  put: (file) => instance.call('upload', HTTP_LATENCY, () => instance.world.bucket.put(file)),
  remove: (key) => instance.call('remove upload', AWS_LATENCY, () => instance.world.bucket.remove(key)),
});

export const secretStoreOf = (instance: Instance): SecretStore => ({
  read: (name) => instance.call(`read ${name}`, AWS_LATENCY, () => instance.world.secretStore.read(name)),
  write: (name, value) =>
    instance.call(`write ${name}`, AWS_LATENCY, () => instance.world.secretStore.write(name, value)),
});

export const changeCountsOf = (instance: Instance): ChangeCountStore => ({
  read: (id) => instance.call('read count', AWS_LATENCY, () => instance.world.changeCounts.read(id)),
  write: (id, count) => instance.call('write count', AWS_LATENCY, () => instance.world.changeCounts.write(id, count)),
});
