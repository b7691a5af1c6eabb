import { appSecretProof } from '../../../lambdas/services/instagram/transport.ts';
import { APP_SECRET, SECRET_WORD, type World } from '../world.ts';
import { writtenByBridge } from './follow-ups.ts';

/** No log line, forum message or version of any item holds a piece of a token, key, secret, proof or presigned address. */
export function* secrets(world: World): Iterable<string> {
  const { recording, table, nonces, tokens, scenario } = world;
  const proofs = scenario.hasAppSecret ? tokens.map((token) => appSecretProof(token, APP_SECRET).slice(0, 12)) : [];
  const secretPattern = new RegExp([SECRET_WORD, 'bucket\\.test', ...proofs].join('|'));
  const written = writtenByBridge(world).map(({ raw }) => raw);
  for (const text of [...recording.logs, ...table.history(), ...nonces.history(), ...written])
    if (secretPattern.test(text)) yield `A secret is in: ${text}`;
}
