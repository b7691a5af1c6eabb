import { appSecretProof } from '../../../lambdas/instagram/transport.ts';
import { APP_SECRET, SECRET_WORD, type World } from '../world.ts';

/** No log line, and no version of any item, holds a piece of a token, key, proof or presigned address. */
export function* secrets({ evidence, table, tokens, scenario }: World): Iterable<string> {
  const proofs = scenario.hasAppSecret ? tokens.map((token) => appSecretProof(token, APP_SECRET).slice(0, 12)) : [];
  const telltale = new RegExp([SECRET_WORD, 'bucket\\.test', ...proofs].join('|'));
  for (const text of [...evidence.logs, ...table.history()]) if (telltale.test(text)) yield `A secret is in: ${text}`;
}
