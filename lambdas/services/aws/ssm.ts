import { GetParameterCommand, PutParameterCommand, type SSMClient } from '@aws-sdk/client-ssm';
import { parameterName } from '../../domain/settings/constants.ts';
import type { ChangeCountStore } from '../ledger/change-counts.ts';
import { changeCountSchema } from '../ledger/change-counts.ts';
import type { SecretStore } from '../secrets.ts';

export async function readParameter(client: SSMClient, Name: string): Promise<string | undefined> {
  try {
    return (await client.send(new GetParameterCommand({ Name, WithDecryption: true }))).Parameter?.Value;
  } catch (error) {
    if (error instanceof Error && error.name === 'ParameterNotFound') return undefined;
    throw error;
  }
}

export function ssmSecretStore(client: SSMClient, bridgeName: string): SecretStore {
  return {
    read: (name) => readParameter(client, parameterName(bridgeName, name)),
    async write(name, Value) {
      const Name = parameterName(bridgeName, name);
      await client.send(new PutParameterCommand({ Name, Value, Type: 'SecureString', Overwrite: true }));
    },
  };
}

/** The parameters are not part of the stack, so they also outlast a stack that is deployed again with a new table. */
export function ssmChangeCounts(client: SSMClient, bridgeName: string): ChangeCountStore {
  const nameOf = (accountId: string) => parameterName(bridgeName, `changes/${accountId}`);
  return {
    async read(accountId) {
      const stored = await readParameter(client, nameOf(accountId));
      return stored === undefined ? undefined : changeCountSchema.parse(JSON.parse(stored));
    },
    async write(accountId, count) {
      const [Name, Value] = [nameOf(accountId), JSON.stringify(count)];
      await client.send(new PutParameterCommand({ Name, Value, Type: 'String', Overwrite: true }));
    },
  };
}
